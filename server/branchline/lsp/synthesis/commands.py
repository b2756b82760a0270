"""The names of the commands that lenses, code actions and ghost text carry."""

WRITE_BODY = "branchline.writeBody"
FINISH_BODY = "branchline.finishBody"
ADD_EXAMPLE = "branchline.addExample"
