#pragma once

#include <nlohmann/json.hpp>

#include "roost/util/json_fwd.h"
