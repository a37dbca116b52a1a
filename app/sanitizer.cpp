// Under the address sanitizer, libraries stay loaded. Unloading the graphics driver would turn what
// its globals hold into leaks, with no names to tell them from our own.

#ifdef __SANITIZE_ADDRESS__
extern "C" int dlclose(void* /*library*/) noexcept {
  return 0;
}
#endif
