#include "impactlab/exchange/import/multibodies.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

#include <algorithm>
#include <bit>
#include <set>

#include "impactlab/exchange/import/joints.hpp"

namespace impactlab::exchange::bullet_file {
namespace {

using glm::dvec3;

/// As in btMultibodyLink.
enum LinkType : std::uint8_t { revolute, prismatic, spherical, planar, welded };

Link read_base(const Record& record, const glm::dquat& axes) {
  Link base{.name = record.text("m_baseName"),
            .mass = record.number("m_baseMass"),
            .inertia = record.vector("m_baseInertia")};
  // Older files have a transform, and no velocities.
  if (record.has("m_baseWorldTransform")) {
    base.transform = Transform{.rotation = axes} * record.transform("m_baseWorldTransform");
    return base;
  }
  base.transform = {axes * record.vector("m_baseWorldPosition"),
                    axes * record.quaternion("m_baseWorldOrientation")};
  base.velocity = axes * record.vector("m_baseLinearVelocity");
  base.spin = axes * record.vector("m_baseAngularVelocity");
  return base;
}

/// A degree of freedom moves a link at `bottom` and turns it about `top`, in the link's axes.
class LinkReader {
 public:
  explicit LinkReader(const Record& record)
      : record_(record), type_(record.integer("m_jointType")) {
    if (type_ < revolute || type_ > welded) throw DamagedFile("a link has no such joint");
  }

  Link after(const Link& parent) const {
    Link link{.name = record_.text("m_linkName"),
              .collider = record_.address("m_linkCollider"),
              .transform = parent.transform * in_parent(),
              .mass = record_.number("m_linkMass"),
              .inertia = record_.vector("m_linkInertia")};
    const glm::dquat& turn = link.transform.rotation;
    link.spin = parent.spin;
    link.velocity = parent.velocity +
                    glm::cross(parent.spin, link.transform.position - parent.transform.position);
    constexpr std::array freedoms{1, 1, 3, 3, 0};
    for (int index = 0; index < freedoms.at(type_); ++index) {
      link.spin += turn * top(index) * record_.number("m_jointVel", index);
      link.velocity += turn * bottom(index) * record_.number("m_jointVel", index);
    }
    link.joint = joint(link.transform);
    return link;
  }

 private:
  dvec3 top(int index) const { return record_.element("m_jointAxisTop", index).vector(); }
  dvec3 bottom(int index) const { return record_.element("m_jointAxisBottom", index).vector(); }
  double position(int index) const { return record_.number("m_jointPos", index); }
  dvec3 from_pivot() const {
    return type_ == planar ? dvec3(0) : record_.vector("m_thisPivotToThisComOffset");
  }

  Transform in_parent() const {
    glm::dquat bend(1, 0, 0, 0);
    dvec3 slide(0);
    if (type_ == revolute || type_ == planar) bend = glm::angleAxis(position(0), top(0));
    if (type_ == spherical) bend = {position(3), position(0), position(1), position(2)};
    if (type_ == prismatic) slide = position(0) * bottom(0);
    if (type_ == planar) slide = position(1) * bottom(1) + position(2) * bottom(2);
    // Older files have the same offset under a misleading name.
    const char* to_pivot = record_.has("m_parentComToThisPivotOffset")
                               ? "m_parentComToThisPivotOffset"
                               : "m_parentComToThisComOffset";
    return Transform{record_.vector(to_pivot),
                     glm::conjugate(record_.quaternion("m_zeroRotParentToThis"))} *
           Transform{slide, glm::normalize(bend)} * Transform{from_pivot()};
  }

  scene::Joint joint(const Transform& link) const {
    using enum scene::JointType;
    constexpr std::array types{hinge, slider, point, six_dof, fixed};
    scene::Joint joint{.name = record_.text("m_jointName"),
                       .type = types.at(type_),
                       .anchor = denoised(link.position - link.rotation * from_pivot())};
    if (type_ == spherical || type_ == welded) return joint;
    joint.axis = denoised(link.rotation * (type_ == prismatic ? bottom(0) : top(0)));
    if (type_ == planar) {
      // A low limit above the high one frees an axis.
      joint.linear_low = {0, 1, 1};
      joint.linear_high = {0, -1, -1};
      joint.angular_low = {1, 0, 0};
      joint.angular_high = {-1, 0, 0};
    } else if (record_.has("m_jointLowerLimit")) {
      const double scale = type_ == revolute ? glm::degrees(1.0) : 1;
      const double low = (record_.bound("m_jointLowerLimit") - position(0)) * scale;
      const double high = (record_.bound("m_jointUpperLimit") - position(0)) * scale;
      if (low < high && high - low < (type_ == revolute ? 360 : 1e6))
        joint.limits = {tidy(low), tidy(high)};
    }
    return joint;
  }

  const Record& record_;
  int type_;
};

}  // namespace

std::vector<Link> read_links(const Record& multibody, const glm::dquat& axes) {
  const std::vector<Record> records = multibody.follow("m_links");
  std::vector<Link> links{read_base(multibody, axes)};
  links.reserve(records.size() + 1);
  for (const Record& record : records) {
    const std::int64_t parent = std::int64_t{record.integer("m_parentIndex")} + 1;
    if (parent < 0 || parent >= std::ssize(links)) throw DamagedFile("a link has no such parent");
    links.push_back(LinkReader(record).after(links[parent]));
    links.back().parent = parent;
  }
  return links;
}

std::map<std::uint64_t, std::uint64_t> base_colliders(const File& file) {
  std::map<std::uint64_t, std::uint64_t> found;
  std::set<std::uint64_t> of_links;
  std::vector<const Chunk*> multibodies;
  for (const Chunk& chunk : file.chunks()) {
    if (chunk.code == "MBLC" && file.record(chunk).integer("m_link") == -1)
      found[file.record(chunk).address("m_multiBody")] = chunk.address;
    if (chunk.code != "MBDY") continue;
    multibodies.push_back(&chunk);
    for (const Record& link : file.record(chunk).follow("m_links"))
      of_links.insert(link.address("m_linkCollider"));
  }
  // In older files a collider does not name its multibody. It is the spare one at the base.
  constexpr double same_place = 0.01;  // m
  auto next = multibodies.begin();
  for (const Chunk& chunk : file.chunks()) {
    if (chunk.code != "COBJ" || of_links.contains(chunk.address)) continue;
    const Record object = file.record(chunk);
    if (object.integer("m_internalType") != btCollisionObject::CO_FEATHERSTONE_LINK) continue;
    const dvec3 place = object.transform("m_worldTransform").position;
    next = std::find_if(next, multibodies.end(), [&](const Chunk* multibody) {
      const Link base = read_base(file.record(*multibody), {1, 0, 0, 0});
      return glm::distance(base.transform.position, place) < same_place;
    });
    if (next == multibodies.end()) break;
    found.emplace((*next)->address, chunk.address);
    ++next;
  }
  return found;
}

void make_phantom(const Link& link, scene::Body& body) {
  const double moment = std::max({link.inertia.x, link.inertia.y, link.inertia.z, 0.0});
  const double radius = link.mass > 0 ? std::sqrt(2.5 * moment / link.mass) : 0;
  body.shape = {.kind = scene::ShapeKind::sphere, .radius = tidy(std::clamp(radius, 0.02, 0.2))};
  body.placement = to_placement(link.transform);
  body.filter = {.group = 0, .mask = 0};
}

bool keep_apart(std::vector<scene::Body>& bodies, std::size_t first, std::size_t last) {
  const auto is_dynamic = [](const scene::Body& body) {
    return body.type == scene::BodyType::dynamic;
  };
  unsigned taken = 63;  // Bullet's own six groups
  int former = 0;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    const int group = bodies[index].filter.bits(is_dynamic(bodies[index])).group;
    taken |= static_cast<unsigned>(group);
    if (index >= first && index < last && is_dynamic(bodies[index])) former |= group;
  }
  const int free_bit = std::countr_one(taken);
  if (free_bit > 30) return false;
  const int own = 1 << free_bit;
  for (std::size_t index = 0; index < bodies.size(); ++index) {
    scene::Body& body = bodies[index];
    scene::FilterBits bits = body.filter.bits(is_dynamic(body));
    const bool is_member = index >= first && index < last;
    if (is_member && is_dynamic(body) && bits.group != 0) bits.group = own;
    bits.mask = !is_member && (bits.mask & former) != 0 ? bits.mask | own : bits.mask & ~own;
    body.filter = scene::Filter::of(bits, is_dynamic(body));
  }
  return true;
}

}  // namespace impactlab::exchange::bullet_file
