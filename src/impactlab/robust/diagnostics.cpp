#include "impactlab/robust/diagnostics.hpp"

#include <iostream>

namespace impactlab::robust {

void print_diagnostic(const Diagnostic& diagnostic) {
  std::cerr << "impactlab::robust: " << diagnostic.name << ": " << diagnostic.message << '\n';
}

}  // namespace impactlab::robust
