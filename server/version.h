#pragma once

/* The Makefile reads this line. */
#define RELIGHTD_VERSION "0.2.0"

/* 16 hexadecimal digits that change with the product's sources, the compiler and its flags. */
extern const char build_id[];
