#define TRANSLUCENT

Surface material() { return Surface(mix(paint.rgb * 0.7, vec3(0.6, 0.9, 0.8), marks.x * 0.6), 0.88, 0.25); }
