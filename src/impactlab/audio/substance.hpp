#pragma once

#include "impactlab/frame/body.hpp"

namespace impactlab::audio {

/// What a material does to sound.
struct Substance {
  float wave_speed;  ///< Along a bar, m/s.
  float density;     ///< kg/m³.
  float loss;        ///< The loss factor: a mode of frequency f decays at π f times this.
  float hardness;    ///< The frequency up to which 1 kg at 1 m/s excites it, Hz.
  float ring;        ///< How much of a knock is its modes,
  float grit;        ///< and how much is noise.
};

const Substance& substance_of(frame::Material material);

/// A body as something that can sound.
struct Resonator {
  frame::Material material = frame::Material::plastic;
  float length = 0.2F;     ///< Its longest side, m.
  float thickness = 0.1F;  ///< Its shortest, or less if it is too light to be solid.
  float mass = 1;          ///< kg; 0 if it is held fast.

  /// The frequency of its lowest mode, Hz.
  float pitch() const;
};

Resonator resonator_of(const frame::BodyInfo& info);

}  // namespace impactlab::audio
