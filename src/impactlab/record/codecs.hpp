#pragma once

#include <string>
#include <vector>

#include "impactlab/record/output.hpp"

namespace impactlab::record {

/// How ffmpeg is to encode an MP4 or a WebM.
struct Codecs {
  std::vector<std::string> picture;
  std::vector<std::string> sound;  ///< Empty unless the output has sound.
  std::string note;                ///< For the user, if the picture's encoder is a second choice.
};

/// The best of the encoders that the ffmpeg on the PATH was built with. Throws std::runtime_error,
/// naming those that would do, if it has none.
Codecs choose_codecs(const Output& output);

}  // namespace impactlab::record
