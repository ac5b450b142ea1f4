/* Byte offsets. */
enum { READY = 0, ENTRIES = 16 };    /* in the view of table */
enum { INDICES = 0, ANSWERS = 256 }; /* in the view of lookup */
