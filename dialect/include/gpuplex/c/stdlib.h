// <stdlib.h>.
#pragma once

#include <gpuplex/c/library.h>
#include <gpuplex/c/signed_integers.h>
