/** The workspace that the tests open. Its PL/I file has markup in its name and in a string. */
export const LEDGER = "<b>ledger.pli";

export const FILES = {
  [`workspace/${LEDGER}`]: ` LEDGER: PROCEDURE OPTIONS(MAIN);
   DECLARE (TOTAL, I) FIXED BINARY(31);
   DECLARE NOTE CHARACTER(40);
   TOTAL = 0;
   DO I = 1 TO 3;
     TOTAL = TOTAL + I;
   END;
   NOTE = TRIM('<img src=x onerror=alert(1)>');

   PUT SKIP LIST(TOTAL, NOTE);
 END LEDGER;
`,
  "workspace/audit.pli": ` AUDIT: PROCEDURE;
   DECLARE CODE CHARACTER(8) INITIAL('A');
   CODE = TRIM(CODE);
 END AUDIT;
`,
  "workspace/old/audit.pli": " AUDIT: PROCEDURE;\n   PUT LIST(TRIM('A'));\n   X = = 1;\n END AUDIT;\n",
  "workspace/cards.pli": [" CARDS: PROCEDURE;", "   CALL FIRST;", "   CALL SECOND;", " END CARDS;"]
    .map((line, index) => `${line.padEnd(72)}0000${index + 1}000\n`)
    .join(""),
  "workspace/shout.py": `# shout("ab c") -> "AB C"
# shout("xyz") -> "XYZ"
def shout(text):
    pass
`,
  "workspace/rates.inc": " DECLARE RATE FIXED DECIMAL(5,2);\n",
  "workspace/orders.py": `def total(orders):
    amount = 0
    for order in orders:
        amount += order

    return amount
`,
  "workspace/ways.py": `# ways(5) -> 120
# ways(7) -> 5040
# ways(10) -> 3628800
def ways(n):
    raise NotImplementedError


half_typed = (
`,
  "workspace/initials.py": `def initials(name):
    """
    >>> initials("ada king")
    'AK'
    >>> initials("alan m turing")
    'AMT'
    """
    `,
};

export const LANGUAGES = [
  {
    name: "pli",
    file: LEDGER,
    blankLine: 9,
    rule: "arithmetic_builtin",
    typed: "   TOTAL = ABS(TOTAL);",
    counted: "ABS",
    missing: "FLOOR",
    inserted: /FLOOR\(/,
    hoverAt: [5, 5],
    hovered: /DO.*: once in the workspace/,
  },
  {
    name: "python",
    file: "orders.py",
    blankLine: 5,
    rule: "unary_operation",
    typed: "    amount = ~amount",
    counted: "~",
    missing: "not",
    inserted: /\bnot /,
    hoverAt: [3, 6],
    hovered: /for.*: once in the workspace/,
  },
];

/** A stand-in for Zowe Explorer: a file system under its scheme, with one member that has no suffix. */
export const HOST_EXTENSION = {
  "extensions/tests.host-1.0.0/package.json": JSON.stringify({
    name: "host",
    publisher: "tests",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "main.js",
    contributes: { commands: [{ command: "host.open", title: "Open the Member" }] },
  }),
  "extensions/tests.host-1.0.0/main.js": `const vscode = require("vscode");
    const text = Buffer.from(" MEMBER: PROC;\\n   DELAY(10);\\n   X = = 1;\\n END MEMBER;\\n");
    const unused = ["readDirectory", "createDirectory", "writeFile", "delete", "rename"];
    exports.activate = () => {
      vscode.workspace.registerFileSystemProvider("zowe-ds", {
        onDidChangeFile: new vscode.EventEmitter().event,
        watch: () => ({ dispose() {} }),
        stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: text.length }),
        readFile: () => text,
        ...Object.fromEntries(unused.map((name) => [name, () => []])),
      });
      const uri = vscode.Uri.parse("zowe-ds:/lpar/PAY.SOURCE/MEMBER");
      vscode.commands.registerCommand("host.open", () => vscode.window.showTextDocument(uri));
    };`,
};
