/* Lets one declaration serve C and GLSL: scalar block layout, addresses first, no implicit
 * padding. glslang has no `#pragma once`, hence the guards in this folder. */
#ifndef LAYOUT_SHARED_H
#define LAYOUT_SHARED_H

#ifdef VULKAN /* predefined by the GLSL compiler */
#define GPU_PTR(view) view
#define GPU_STRUCT(name) name
#define GPU_SIZE(name, bytes)
#define GPU_VEC2 vec2
#define GPU_VEC3 vec3
#define GPU_VEC4 vec4
#define GPU_MAT3 mat3
#else
#include <stdint.h>
#define GPU_PTR(view) uint64_t
#define GPU_STRUCT(name) struct name
#define GPU_SIZE(name, bytes) _Static_assert(sizeof(struct name) == (bytes), #name);
typedef float GPU_VEC2[2];
typedef float GPU_VEC3[3];
typedef float GPU_VEC4[4];
typedef float GPU_MAT3[3][3]; /* by columns, as in GLSL and cglm */
#endif

/* Of a pass that takes one item with each invocation. */
#define ITEM_GROUP_SIZE 64

#endif
