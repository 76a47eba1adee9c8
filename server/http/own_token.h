/* The token that is generated when no token file is given. */
#pragma once

#include <limits.h>

#include "renderer/base/error.h"

/* Gives the path of its file, making that first if need be. Only this user can read it. */
bool own_token_file(char path[PATH_MAX], struct error *err);
