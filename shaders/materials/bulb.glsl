#define MATT

Surface material() {
  emission = paint.rgb * lamps_on * 14.0;
  return Surface(vec3(0.6), 0.6, 0.0);
}
