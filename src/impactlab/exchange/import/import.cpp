#include "impactlab/exchange/import.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "impactlab/exchange/import/assembly.hpp"
#include "impactlab/exchange/import/bodies.hpp"
#include "impactlab/exchange/import/joints.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/exchange/import/multibodies.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::exchange {
namespace {

using namespace bullet_file;
using scene::BodyType;

constexpr std::uintmax_t max_file_bytes = 512U << 20U;

bool is_body(const Chunk& chunk) {
  return chunk.code == "RBDY" || chunk.code == "COBJ" || chunk.code == "MBLC";
}

bool is_trigger(const Record& object) {
  return (object.integer("m_collisionFlags") & btCollisionObject::CF_NO_CONTACT_RESPONSE) != 0;
}

bool is_flagged_still(const Record& object) {
  return (object.integer("m_collisionFlags") &
          (btCollisionObject::CF_STATIC_OBJECT | btCollisionObject::CF_KINEMATIC_OBJECT)) != 0;
}

/// Such as `[x, z, -y]`.
std::string axes_text(const glm::dquat& turn) {
  const glm::dvec3 turned = glm::round(turn * glm::dvec3(1, 2, 3));
  const auto term = [&](int axis) {
    return fmt::format("{}{}", turned[axis] < 0 ? "-" : "",
                       "xyz"[std::lround(std::abs(turned[axis])) - 1]);
  };
  return fmt::format("[{}, {}, {}]", term(0), term(1), term(2));
}

class Importer {
 public:
  explicit Importer(const File& file)
      : file_(file), shapes_(file, reach()), base_colliders_(base_colliders(file)) {
    scene_.world.fixes.profile = scene::Profile::stock;
    read_gravity();
    for (const Chunk& chunk : file.chunks()) {
      if (chunk.code == "MBDY") read_multibody(chunk);
      // A step puts each dynamic body in an island.
      if (chunk.code == "RBDY" && object_of(file.record(chunk)).integer("m_islandTag1") >= 0)
        has_stepped_ = true;
    }
    for (const Chunk& chunk : file.chunks()) {
      if (is_body(chunk)) read_body(chunk);
      if (chunk.code == "SBDY") remarks_.add("the world", "its soft bodies were left out");
    }
    finish_multibodies();
    for (const Chunk& chunk : file.chunks()) {
      if (chunk.code == "CONS") read_constraint(file.record(chunk));
    }
  }

  Imported finish(const std::filesystem::path& path) {
    scene_.title = printable(path.stem().string());
    return finish_import(
        std::move(scene_), remarks_,
        fmt::format("Imported from {}. The stock profile is plain Bullet, as in the game.",
                    printable(path.filename().string())));
  }

 private:
  double reach() const {
    double farthest = 0;
    for (const Chunk& chunk : file_.chunks()) {
      if (!is_body(chunk)) continue;
      farthest = std::max(
          farthest,
          glm::length(object_of(file_.record(chunk)).transform("m_worldTransform").position));
    }
    return farthest;
  }

  /// Older files, and those of a serializer that was given bodies one by one, have no world.
  void read_gravity() {
    std::optional<glm::dvec3> gravity;
    for (const Chunk& chunk : file_.chunks()) {
      if (chunk.code == "DWLD") gravity = file_.record(chunk).vector("m_gravity");
      if (chunk.code != "RBDY" || gravity) continue;
      const Record body = file_.record(chunk);
      if (body.number("m_inverseMass") > 0) gravity = body.vector("m_gravity_acceleration");
    }
    if (!gravity) return;
    if (const std::optional<glm::dquat> turn = turn_upright(*gravity)) {
      axes_.rotation = *turn;
      remarks_.add("the world", "it was turned so that Y is up: the game's [x, y, z] is now " +
                                    axes_text(*turn));
    }
    scene_.world.gravity = tidy(axes_.rotation * *gravity);
    keep_in_range(scene::Fields::of(scene_),
                  [this](const std::string& words) { remarks_.add("the world", words); });
  }

  void read_body(const Chunk& chunk) {
    const Record record = file_.record(chunk);
    const Record object = object_of(record);
    if (links_.contains(chunk.address)) return;
    scene::Body body{.name = body_names_.claim(object.text("m_name"), "body")};
    const Note note = remarks_.on("body", body.name);
    left_out_.insert(chunk.address);
    if (object.integer("m_internalType") == btCollisionObject::CO_FEATHERSTONE_LINK)
      return note("left out: it is a link of a multibody that is not in the file");
    if (is_trigger(object)) return note("left out: it is a trigger, which nothing collides with");
    read_motion(record, axes_.rotation, body);
    if (has_stepped_) find_conveyor(record, body);
    if (body.type == BodyType::dynamic &&
        glm::distance(axes_.rotation * record.vector("m_gravity_acceleration"),
                      scene_.world.gravity) > 1e-4) {
      note("its own gravity was left out");
    }
    const Transform transform = axes_ * object.transform("m_worldTransform");
    if (!read_shape(object, transform, body, note))
      return note("left out: it has no shape that a scene can hold");
    const Anchorage anchorage{body.name, transform, body.type == BodyType::dynamic};
    if (!add(std::move(body), scene_.bodies, note)) return;
    left_out_.erase(chunk.address);
    bodies_[chunk.address] = anchorage;
  }

  /// Returns whether it has any.
  bool read_shape(const Record& object, const Transform& transform, scene::Body& body,
                  const Note& note) {
    read_surface(object, body, note);
    return give_shape(body, shapes_.read(object.address("m_collisionShape"), note), transform,
                      note);
  }

  /// Returns whether a scene can hold it.
  template <class Table>
  bool add(Table table, std::vector<Table>& tables, const Note& note) {
    keep_in_range(scene::Fields::of(table), note);
    if (const auto problem = scene::find_problem(table)) {
      note(fmt::format("left out: {}: {}", problem->key, problem->cause));
      return false;
    }
    tables.push_back(std::move(table));
    if (std::ssize(scene_.bodies) > scene::max_bodies) {
      throw std::runtime_error(
          fmt::format("it has more than the limit of {} bodies", scene::max_bodies));
    }
    return true;
  }

  void read_multibody(const Chunk& chunk) {
    constexpr double least_mass_share = 0.01;
    std::vector<Link> links = read_links(file_.record(chunk), axes_.rotation);
    links.front().collider = base_colliders_[chunk.address];
    const double heaviest = std::ranges::max(links, {}, &Link::mass).mass;
    const std::size_t first = scene_.bodies.size();
    std::vector<Anchorage> made;
    made.reserve(links.size());
    for (const Link& link : links) {
      const Chunk* collider = file_.chunk_at(link.collider);
      const auto object = collider != nullptr && is_body(*collider)
                              ? std::optional(object_of(file_.record(*collider)))
                              : std::nullopt;
      links_.insert(link.collider);
      const std::string name = link.name.empty() && object ? object->text("m_name") : link.name;
      scene::Body body{.name = body_names_.claim(name, link.joint ? "link" : "base")};
      const Note note = remarks_.on("body", body.name);
      // Bullet does not save that a base is fixed, but such a one seldom has a mass.
      const bool stays =
          link.joint ? link.joint->type == scene::JointType::fixed && !made[link.parent].is_dynamic
                     : link.mass <= 0 || (object && is_flagged_still(*object));
      if (stays) {
        body.type = BodyType::fixed;
      } else {
        if (link.mass <= 0) note("it had no mass, and now has a little");
        body.mass = tidy(link.mass > 0 ? link.mass : least_mass_share * heaviest);
        body.velocity = tidy(link.velocity);
        body.angular_velocity = tidy(link.spin);
      }
      if (!object || is_trigger(*object) || !read_shape(*object, link.transform, body, note)) {
        note("it has no shape, and became a ball that collides with nothing");
        make_phantom(link, body);
      }
      made.push_back({body.name, link.transform, !stays});
      if (!add(std::move(body), scene_.bodies, note)) made.back().name.clear();
      if (!link.joint || stays || made.back().name.empty() || made[link.parent].name.empty())
        continue;
      scene::Joint joint = *link.joint;
      joint.name = joint_names_.claim(joint.name, "joint");
      joint.a = made.back().name;
      joint.b = made[link.parent].name;
      add(joint, scene_.joints, remarks_.on("joint", joint.name));
    }
    multibodies_.emplace_back(first, scene_.bodies.size());
  }

  void finish_multibodies() {
    for (const auto& [first, last] : multibodies_) {
      if (first == last) continue;
      const Note note = remarks_.on("multibody", scene_.bodies[first].name);
      note(
          "its links became rigid bodies with joints, which give more; Bullet does not save its "
          "motors");
      if (last - first > 2 && keep_apart(scene_.bodies, first, last))
        note("its links got a group of their own, and do not collide with each other");
    }
  }

  void read_constraint(const Record& record) {
    const Record base = joint_base(record);
    const std::string name = joint_names_.claim(base.text("m_name"), "joint");
    const Note note = remarks_.on("joint", name);
    if (!is_enabled(base, file_.version())) {
      note("left out: it is broken or disabled");
      return;
    }
    if (left_out_.contains(base.address("m_rbA")) || left_out_.contains(base.address("m_rbB"))) {
      note("left out with one of its bodies");
      return;
    }
    // Bullet's stand-in for the world is not saved.
    const auto end = [&](std::string_view member) {
      const auto found = bodies_.find(base.address(member));
      return found != bodies_.end() ? found->second : Anchorage{.transform = axes_};
    };
    const Anchorage a = end("m_rbA");
    const Anchorage b = end("m_rbB");
    if (!a.is_dynamic && !b.is_dynamic) {
      note("left out: neither of its bodies is dynamic");
      return;
    }
    std::optional<scene::Joint> joint = read_joint(record, a, b, file_.version(), note);
    if (!joint) return;
    joint->name = name;
    add(std::move(*joint), scene_.joints, note);
  }

  const File& file_;
  ShapeReader shapes_;
  std::map<std::uint64_t, std::uint64_t> base_colliders_;
  scene::Scene scene_;
  Transform axes_;  ///< From the file's to the scene's.
  bool has_stepped_ = false;
  Names body_names_;
  Names joint_names_;
  std::map<std::uint64_t, Anchorage> bodies_;  ///< By their addresses in the file.
  std::set<std::uint64_t> left_out_;
  std::set<std::uint64_t> links_;
  std::vector<std::pair<std::size_t, std::size_t>> multibodies_;  ///< Ranges of the scene's bodies.
  Remarks remarks_;
};

std::string read_bytes(const std::filesystem::path& path) {
  files::note_input(path);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error("cannot read the file: " + error.message());
  if (size > max_file_bytes) {
    throw std::runtime_error(
        fmt::format("it is larger than the limit of {} MB", max_file_bytes >> 20U));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw std::runtime_error("cannot read the file");
  }
  return bytes;
}

Imported convert(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  const File file(bytes);
  return Importer(file).finish(path);
}

}  // namespace

Imported import_bullet(const std::filesystem::path& path) {
  try {
    return convert(path);
  } catch (const std::runtime_error& error) {
    throw files::InputError({path.string()}, error.what());
  }
}

}  // namespace impactlab::exchange
