#pragma once

/* Prints relightd(1) as roff, from the tables of commands, options and parameters. */
void manual_print(void);
