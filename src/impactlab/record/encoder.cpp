#include "impactlab/record/encoder.hpp"

namespace impactlab::record {
namespace {

constexpr std::size_t most_waiting = 6;

}  // namespace

Encoder::Encoder(std::unique_ptr<Sink> sink)
    : sink_(std::move(sink)), worker_([this] { work(); }) {}

Encoder::~Encoder() {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
  }
  stop();
}

bool Encoder::has_room() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.size() < most_waiting || failure_;
}

void Encoder::add(render::Image image, int repeats) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return waiting_.size() < most_waiting || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  waiting_.emplace_back(std::move(image), repeats);
  changed_.notify_all();
}

std::filesystem::path Encoder::finish(bool whole) {
  stop();
  if (failure_) std::rethrow_exception(failure_);
  return sink_->finish(whole);
}

void Encoder::stop() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  if (worker_.joinable()) worker_.join();
}

void Encoder::work() {
  try {
    for (;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      const auto [image, repeats] = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      changed_.notify_all();
      for (int i = 0; i < repeats; ++i) sink_->add(image);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace impactlab::record
