 /* One employee's week: the members of an 80-byte record. */
     2 UNIT       CHARACTER(4),
     2 NUMBER     PICTURE '(6)9',
     2 EMPLOYEE,
       3 SURNAME  CHARACTER(24),
       3 INITIALS CHARACTER(3),
     2 GRADE      CHARACTER(1),  /* Hourly, Temporary or Salaried */
     2 HOURS      PICTURE '99V9',
     2 RATE       PICTURE '999V99',
     2 *          CHARACTER(34)
