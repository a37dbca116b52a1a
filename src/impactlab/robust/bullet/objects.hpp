#pragma once

#include "impactlab/robust/bullet/dynamic_objects.hpp"
#include "impactlab/robust/bullet/reporter.hpp"

namespace impactlab::robust::detail {

/// Keeps the engine's bodies and Bullet's objects alike. Bullet's stay the truth: they are read
/// before every step, and written after it.
class Objects {
 public:
  Objects(State& state, Links& links, Reporter& reporter)
      : state_(state), links_(links), reporter_(reporter) {}

  void add(btCollisionObject& source);
  void remove(int slot);

  /// Makes the next `read` look at an object even if it is static.
  void note_change(int slot);
  /// Makes it forget the object's contacts, too.
  void forget_contacts(int slot);
  /// Makes it take every shape anew, or everything.
  void forget_shapes();
  void forget_all();

  void read_motion_states();
  /// Copies the game's changes. Kinematic bodies get `time_left` to reach their new poses.
  void read(double time_left, bool static_objects_too);
  void read_late_pushes();

  void write_velocities();
  void write_poses(bool is_last_of_frame);
  /// Gives the active objects' proxies their bounding boxes.
  void write_boxes();
  /// After the game's actions.
  void drop_holding_pushes();

  /// Whether the next `read` looks at an object, whatever the world says of static ones.
  bool may_change(int slot) const { return may_change_[slot] != 0; }
  /// Before and after a body is set to a saved state.
  void restore_kind(int slot, Kind kind);
  void restored(int slot, bool may_change);

  void woke(int slot);
  void fell_asleep(int slot);

 private:
  struct Note {
    int slot;
    Request request = Request::none;
    bool has_new_shape = false;
  };

  bool is_unchanged(const Link& link) const;
  void read_traits(Link& link, Body& body);
  bool read_kind(Link& link, Body& body, Kind kind);
  Note read_object(int slot, double time_left);
  void set_aside(int slot);
  void prepare_scenery(int slot);
  void build_collider(int slot);
  void build_colliders(const std::vector<int>& slots);
  void write_box(int slot);
  void prefetch_object(int later, int sooner) const;
  template <class Work>
  void each_active(int chunk, const Work& work);

  State& state_;
  Links& links_;
  Reporter& reporter_;
  std::vector<char> may_change_;  ///< By slot: not static, or noted as changed.
  std::vector<int> kinematic_;
  std::vector<int> carried_sleepers_;
  int last_scenery_ = -1;
};

}  // namespace impactlab::robust::detail
