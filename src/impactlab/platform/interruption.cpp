#include "impactlab/platform/interruption.hpp"

#include <atomic>
#include <csignal>

namespace impactlab::platform {
namespace {

std::atomic<bool> interrupted = false;  // a signal handler can reach nothing else

void note_interruption(int /*signal*/) {
  interrupted = true;
}

}  // namespace

struct Interruption::Handlers {
  struct sigaction interrupt = {};
  struct sigaction terminate = {};
};

Interruption::Interruption() : earlier_(std::make_unique<Handlers>()) {
  interrupted = false;
  struct sigaction action = {};
  action.sa_handler = note_interruption;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, &earlier_->interrupt);
  sigaction(SIGTERM, &action, &earlier_->terminate);
}

Interruption::~Interruption() {
  sigaction(SIGINT, &earlier_->interrupt, nullptr);
  sigaction(SIGTERM, &earlier_->terminate, nullptr);
}

bool Interruption::requested() const {
  return interrupted;
}

}  // namespace impactlab::platform
