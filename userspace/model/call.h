/* Turns one tool call into actions, by the tool rules. */
#pragma once

#include <jansson.h>

#include "model/scene.h"

/* `arguments` is an object or NULL. */
void scene_call(struct scene *scene, const char *tool, json_t *arguments);
