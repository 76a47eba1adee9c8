/* How a camera takes the world to its picture. docs/cameras.md has the formulas. */
#ifndef LAYOUT_LENS_H
#define LAYOUT_LENS_H

#define LENS_PINHOLE 0
#define LENS_OPENCV 1
#define LENS_FISHEYE 2
#define LENS_EQUIRECT 3
#define LENS_ORTHOGRAPHIC 4

#define DISTORTION_LIMIT 8

#endif
