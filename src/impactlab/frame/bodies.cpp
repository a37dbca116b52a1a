#include "impactlab/frame/bodies.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace impactlab::frame {
namespace {

const Body* body_with_id(std::span<const Body> bodies, BodyId id) {
  const auto found = std::ranges::lower_bound(bodies, id, {}, &Body::id);
  return found != bodies.end() && found->id == id ? &*found : nullptr;
}

const Body* body_named(std::span<const Body> bodies, std::string_view name) {
  const auto found =
      std::ranges::find_if(bodies, [&](const Body& body) { return body.info->name == name; });
  return found != bodies.end() ? &*found : nullptr;
}

}  // namespace

/// Plots and expectations ask every frame for the same few names.
struct Backdrop::Answers {
  std::mutex mutex;
  std::map<std::string, BodyId, std::less<>> ids;
};

Backdrop::Backdrop(std::vector<Body> all)
    : bodies(std::move(all)), answers_(std::make_unique<Answers>()) {}

Backdrop::~Backdrop() = default;

BodyId Backdrop::id_of(std::string_view name) const {
  const std::scoped_lock lock(answers_->mutex);
  if (const auto known = answers_->ids.find(name); known != answers_->ids.end())
    return known->second;
  const Body* body = body_named(bodies, name);
  return answers_->ids[std::string(name)] = body != nullptr ? body->id : no_body;
}

std::span<const Body> Bodies::added() const {
  if (shared().empty()) return own_;
  return {std::ranges::upper_bound(own_, shared().back().id, {}, &Body::id), own_.end()};
}

const Body& Bodies::operator[](std::size_t index) const {
  return index < shared().size() ? *find(shared()[index].id) : added()[index - shared().size()];
}

const Body* Bodies::find(BodyId id) const {
  const Body* body = body_with_id(own_, id);
  return body != nullptr ? body : body_with_id(shared(), id);
}

const Body* Bodies::find(std::string_view name) const {
  const Body* body = backdrop_ ? find(backdrop_->id_of(name)) : nullptr;
  return body != nullptr && body->info->name == name ? body : body_named(own_, name);
}

std::vector<Body>& Bodies::edit() {
  if (!backdrop_) return own_;
  std::vector<Body> all;
  all.reserve(size());
  std::ranges::copy(*this, std::back_inserter(all));
  backdrop_.reset();
  return own_ = std::move(all);
}

}  // namespace impactlab::frame
