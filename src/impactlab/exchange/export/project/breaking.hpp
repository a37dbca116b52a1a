// Written by impactlab export.
// What a game does around impactlab::fracture: it steps it, and names the parts that come off.
#pragma once

#include <impactlab/fracture/destruction.hpp>

#include "stage.hpp"

namespace fracture = impactlab::fracture;

class Breaking {
 public:
  Breaking(Stage& stage, double step_length)
      : destruction(std::make_unique<fracture::Destruction>(*stage.world)), stage_(stage) {
    destruction->set_listener({{}, [this](const fracture::Event& event) { take(event); }});
    stage.before_step = [this] { destruction->before_step(); };
    stage.after_step = [this, step_length] { destruction->after_step(step_length); };
    stage.on_removal = [this](btRigidBody* body) { return remove(*body); };
    stage.on_end = [this] { destruction.reset(); };
  }

  btRigidBody* add(const std::string& name, const fracture::Asset& asset, const btTransform& pose) {
    fracture::Part& part = destruction->add(asset, pose);
    follow(part, name, name, {0, 0, 0});
    return part.body().get();
  }

  void anchor(const std::string& name, const std::string& beneath) const {
    destruction->anchor(*destruction->part_of(*stage_.body(name)), *stage_.body(beneath));
  }

  void shatter(const std::string& name) const {
    if (fracture::Part* part = destruction->part_of(*stage_.body(name)))
      destruction->shatter(*part);
  }

  /// `radius` is in metres, and `max_speed` in m/s.
  void explode(const std::string& name, double tnt, double radius, double max_speed) {
    btRigidBody* bomb = stage_.body(name);
    if (!bomb->isInWorld()) return;
    fracture::Blast blast = fracture::Blast::of_charge(bomb->getCenterOfMassPosition(), tnt);
    blast.radius = radius;
    blast.max_speed = max_speed;
    stage_.remove(bomb);
    destruction->blast(blast);
    destruction->settle();
  }

  std::unique_ptr<fracture::Destruction> destruction;

 private:
  /// `origin` is the point of the asset whose place is printed.
  void follow(fracture::Part& part, const std::string& name, const std::string& family,
              const btVector3& origin) {
    families_[&part] = family;
    stage_.name(name, part.body().get(),
                [&part, body = part.body(), origin]() -> std::optional<btVector3> {
                  if (!body->isInWorld()) return std::nullopt;
                  return part.pose() * origin;
                });
  }

  void take(const fracture::Event& event) {
    const std::string family = families_.at(event.part);
    for (fracture::Part* part : event.added) {
      follow(*part, family + "/" + std::to_string(counts_[family]++), family,
             part->asset_in_body().inverse().getOrigin());
    }
    for (const auto& [before, after] : event.joints) {
      if (stage_.renewals.count(before) > 0)
        (stage_.renewals[after] = stage_.renewals[before])(*after);
    }
  }

  bool remove(const btRigidBody& body) const {
    destruction->release(body);
    fracture::Part* part = destruction->part_of(body);
    if (part != nullptr) destruction->remove(*part);
    return part != nullptr;
  }

  Stage& stage_;
  std::map<const fracture::Part*, std::string> families_;
  std::map<std::string, int> counts_;
};

inline Breaking* breaking = nullptr;
