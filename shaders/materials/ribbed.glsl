#define RIBBED
#include "materials/paint.glsl"
