#pragma once

#include "impactlab/debugger/figure.hpp"
#include "impactlab/debugger/findings.hpp"
#include "impactlab/frame/frame.hpp"

namespace impactlab::debugger {

/// Turns a capture's steps into frames. Those of one revision share their backdrop.
class FrameMaker {
 public:
  explicit FrameMaker(capture::Reader& reader) : reader_(reader) {}

  /// Chooses the turn that puts Y up, from the first step's gravity.
  void stand_upright();
  const glm::quat& upright() const { return upright_; }

  frame::Frame make(std::size_t index);

  std::vector<Spell> spells;

 private:
  struct Known {
    Properties properties;
    std::shared_ptr<const Figure> figure;
    std::shared_ptr<const frame::BodyInfo> info;
    bool is_named = false;
    float overlap = 0;  ///< In its resting contacts.
  };
  using Marks = std::vector<std::pair<Id, Fault>>;

  void renew_backdrop(const capture::State& state, const capture::Step& step);
  Known know(const capture::State& state, const capture::Body& body);
  frame::Body describe(const capture::Body& body, const Known& known, float overlap) const;
  void add_to(frame::Metrics& metrics, const frame::Body& body, const Known& known) const;
  void add_joints(const capture::State& state, frame::Frame& frame) const;
  void add_impacts(const capture::State& state, const capture::Step& step,
                   frame::Frame& frame) const;
  std::vector<frame::Contact> contacts_of(const capture::State& state,
                                          const std::vector<capture::Contact>& contacts,
                                          const capture::Step& step) const;
  frame::Pose turned(const frame::Pose& pose) const;

  capture::Reader& reader_;
  Figures figures_;
  glm::quat upright_{1, 0, 0, 0};

  /// The motions of one step, by which the impacts of the next are known.
  std::optional<std::size_t> earlier_index_;
  std::vector<capture::Motion> earlier_;

  // What the backdrop was made from, and what goes with it.
  std::optional<std::size_t> revision_;
  Marks marks_;
  std::vector<Known> known_;  ///< In step with the state's bodies.
  std::shared_ptr<const frame::Backdrop> backdrop_;
  std::shared_ptr<const std::vector<frame::Contact>> resting_contacts_;
  frame::Metrics resting_metrics_;
};

}  // namespace impactlab::debugger
