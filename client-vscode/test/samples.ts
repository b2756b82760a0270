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
