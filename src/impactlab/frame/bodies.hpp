#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::frame {

/// The bodies as they were at one moment. Later frames share it for those that have kept still.
class Backdrop {
 public:
  /// In order of id.
  explicit Backdrop(std::vector<Body> all);
  ~Backdrop();
  Backdrop(const Backdrop&) = delete;
  Backdrop& operator=(const Backdrop&) = delete;

  /// `no_body` if there is none. Only the first call for a name searches.
  BodyId id_of(std::string_view name) const;

  const std::vector<Body> bodies;

 private:
  struct Answers;
  std::unique_ptr<Answers> answers_;
};

/// The bodies of a frame, in order of id: its own, and those of a backdrop that they do not
/// replace. A frame thus takes time and memory only for what moves.
class Bodies {
 public:
  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using value_type = Body;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(std::span<const Body> shared, std::span<const Body> own)
        : shared_(shared), own_(own) {}

    const Body& operator*() const { return is_at_own() ? own_.front() : shared_.front(); }
    const Body* operator->() const { return &**this; }
    Iterator& operator++() {
      const bool at_own = is_at_own();
      if (!at_own || (!shared_.empty() && shared_.front().id == own_.front().id))
        shared_ = shared_.subspan(1);
      if (at_own) own_ = own_.subspan(1);
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const {
      return shared_.size() == other.shared_.size() && own_.size() == other.own_.size();
    }

   private:
    bool is_at_own() const {
      return !own_.empty() && (shared_.empty() || own_.front().id <= shared_.front().id);
    }

    std::span<const Body> shared_;  ///< What is left of each.
    std::span<const Body> own_;
  };
  using value_type = Body;
  using const_iterator = Iterator;

  Bodies() = default;
  Bodies(std::initializer_list<Body> own) : own_(own) {}
  /// Each of `own` either replaces a body of the backdrop or comes after all of those.
  Bodies(std::shared_ptr<const Backdrop> backdrop, std::vector<Body> own)
      : backdrop_(std::move(backdrop)), own_(std::move(own)) {}

  Iterator begin() const { return {shared(), own_}; }
  Iterator end() const { return {shared().last(0), own().last(0)}; }
  std::size_t size() const { return shared().size() + added().size(); }
  bool empty() const { return size() == 0; }
  const Body& operator[](std::size_t index) const;
  const Body& back() const { return (*this)[size() - 1]; }

  const Body* find(BodyId id) const;
  const Body* find(std::string_view name) const;

  /// Null if nothing is shared.
  const std::shared_ptr<const Backdrop>& backdrop() const { return backdrop_; }
  /// Every body that is awake, and any other that has changed since the backdrop was made.
  std::span<const Body> own() const { return own_; }
  std::span<Body> own() { return own_; }
  /// Makes every body its own, to be changed freely.
  std::vector<Body>& edit();

 private:
  std::span<const Body> shared() const {
    return backdrop_ ? std::span(backdrop_->bodies) : std::span<const Body>();
  }
  std::span<const Body> added() const;

  std::shared_ptr<const Backdrop> backdrop_;
  std::vector<Body> own_;
};

}  // namespace impactlab::frame
