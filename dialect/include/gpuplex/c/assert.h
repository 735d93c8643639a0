// assert(). Like the standard header, this may be included again with another NDEBUG.
#undef assert
#if defined NDEBUG
#define assert(...) ((void)0)
#elif defined __GPX_NVRTC
#define assert(...)                                                                                \
  (static_cast<bool>(__VA_ARGS__)                                                                  \
       ? (void)0                                                                                   \
       : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, sizeof(char)))
#else
#define __GPX_QUOTE(text) #text
#define __GPX_QUOTE_VALUE(macro) __GPX_QUOTE(macro)
#define assert(...)                                                                                \
  (static_cast<bool>(__VA_ARGS__) ? (void)0                                                        \
                                  : ::__gpx::__fault(__FILE__ ":" __GPX_QUOTE_VALUE(               \
                                        __LINE__) ": assertion `" #__VA_ARGS__ "` failed"))
#endif
