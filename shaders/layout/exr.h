/* The chunks of an OpenEXR file with no compression. Each is a row: its number, the size of the
 * rest, and then each channel's floats, in the order A, B, G, R. */
#ifndef LAYOUT_EXR_H
#define LAYOUT_EXR_H

#define EXR_ROW_PREFIX_WORDS 2

#endif
