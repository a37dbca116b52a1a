#pragma once

#include <functional>
#include <string_view>

class btCollisionObject;

namespace impactlab::robust {

/// Something in a game that the world cannot run as Bullet's own would.
struct Diagnostic {
  std::string_view name;  ///< Such as "soft_body". Both texts last as long as the program.
  std::string_view message;
  const btCollisionObject* object = nullptr;  ///< One that it concerns, if any.
};

using DiagnosticsHook = std::function<void(const Diagnostic&)>;

/// A world's first hook. It writes a line to the standard error.
void print_diagnostic(const Diagnostic& diagnostic);

}  // namespace impactlab::robust
