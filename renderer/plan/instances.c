#include "renderer/plan/instances.h"

#include "renderer/base/srgb.h"
#include "renderer/scene/builtin.h"

static void choose_color(struct material_choice *choice, struct srgb8 color)
{
    for (int i = 0; i < 3; i++)
        choice->base_color[i] = srgb_decode(color.rgb[i] / 255.0F);
}

static struct material_choice material_of_frame(const struct frame_params *params)
{
    struct material_choice choice = {
        .base_color = {-1},
        .roughness = param_given(params, PARAM_ROUGHNESS) ? params->roughness : -1,
        .metallic = param_given(params, PARAM_METALLIC) ? params->metallic : -1,
        .specular = param_given(params, PARAM_SPECULAR) ? params->specular : -1,
        .delight = params->delight};
    v3_store(choice.albedo_scale, v3_load(params->albedo_scale));
    if (param_given(params, PARAM_BASE_COLOR))
        choose_color(&choice, params->base_color);
    return choice;
}

static struct material_choice material_of_object(const struct object *object,
                                                 struct material_choice choice)
{
    if (object_gives(object, OBJECT_BASE_COLOR))
        choose_color(&choice, object->base_color);
    if (object_gives(object, OBJECT_ROUGHNESS))
        choice.roughness = object->roughness;
    if (object_gives(object, OBJECT_METALLIC))
        choice.metallic = object->metallic;
    if (object_gives(object, OBJECT_SPECULAR))
        choice.specular = object->specular;
    if (object_gives(object, OBJECT_ALBEDO_SCALE))
        v3_store(choice.albedo_scale, v3_load(object->albedo_scale));
    if (object_gives(object, OBJECT_DELIGHT))
        choice.delight = object->delight;
    return choice;
}

/* A crop that cuts the base or the floor away gives a new one: the bottom of what is left. */
static struct v3 after_crop(const struct instance *instance, struct v3 uncropped)
{
    const struct scene_info *info = instance->info;
    double base[3], up[3], middle[3], drop = 0;
    v3_store(up, instance->upright.rows[1]);
    v3_store(base, uncropped);
    bool is_kept = true;
    for (int i = 0; instance->crop && i < 3; i++) {
        double least = instance->crop[i], greatest = instance->crop[3 + i];
        bool meets_subject = least <= info->subject_max[i] && greatest >= info->subject_min[i];
        double low = meets_subject ? fmax(least, info->subject_min[i]) : least;
        double high = meets_subject ? fmin(greatest, info->subject_max[i]) : greatest;
        is_kept = is_kept && base[i] >= least && base[i] <= greatest;
        middle[i] = (low + high) / 2;
        drop += fabs(up[i]) * (high - low) / 2;
    }
    return is_kept ? uncropped : v3_sub(v3_load(middle), v3_scale(v3_load(up), drop));
}

/* Takes an object's file to the main scene's: `linear` (p - from) + to. */
struct placing {
    struct m3 linear;
    struct v3 from, to;
};

static struct placing placing_of(const struct object *object, const struct instance *instance,
                                 const struct instance *main)
{
    if (object_gives(object, OBJECT_MATRIX))
        return (struct placing){m3_transpose(pose_axes(object->matrix)),
                                .to = pose_position(object->matrix)};
    struct m3 turn = m3_turn((struct v3){0, 1, 0}, cos(object->yaw), sin(object->yaw));
    struct v3 base = after_crop(instance, scene_base(instance->info, instance->upright.rows[1]));
    struct v3 spot = after_crop(main, scene_floor(main->info, main->upright.rows[1]));
    return (struct placing){
        m3_multiply(m3_multiply(m3_transpose(main->upright), turn),
                    m3_scale(instance->upright, object->scale)),
        base, object_gives(object, OBJECT_POSITION) ? v3_load(object->position) : spot};
}

static void add_object(struct frame_plan *plan, const struct object *object,
                       const struct object_source *source)
{
    const struct instance *main = &plan->instances[0];
    struct instance *instance = &plan->instances[plan->instance_count++];
    *instance = (struct instance){
        .info = source->info,
        .upright = m3_upright(v3_unit(v3_load(source->up))),
        .crop = object_gives(object, OBJECT_CROP) ? object->crop : source->crop,
        .material = material_of_object(object, main->material),
    };
    struct placing placing = placing_of(object, instance, main);
    struct v3 centre =
        m3_apply(placing.linear, v3_sub(v3_load(source->info->centre), placing.from));
    struct m3 stretch = m3_diagonal(v3_load(plan->frame->params.scale));
    instance->shape = m3_multiply(m3_multiply(stretch, placing.linear),
                                  m3_diagonal(builtin_stretch(source->info, 0)));
    instance->offset =
        m3_apply(stretch, v3_add(centre, v3_sub(placing.to, v3_load(plan->frame->centre))));
}

void plan_instances(struct frame_plan *plan)
{
    const struct frame *frame = plan->frame;
    const struct frame_params *params = &frame->params;
    plan->instances[plan->instance_count++] = (struct instance){
        .info = plan->sources.info,
        .shape = m3_diagonal(v3_load(frame->stretch)),
        .upright = m3_load(frame->upright),
        .crop = param_given(params, PARAM_CROP) ? params->crop : NULL,
        .material = material_of_frame(params),
    };
    for (int i = 0; plan->sources.objects && i < params->objects.count; i++)
        add_object(plan, &params->objects.items[i], &plan->sources.objects[i]);
}
