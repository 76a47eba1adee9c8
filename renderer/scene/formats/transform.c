#include "renderer/scene/formats/transform.h"

#include <cglm/cglm.h>

#include "renderer/scene/formats/decode.h"

/* A matrix taken apart as left * diag(values) * transpose(right). `left` is a rotation. */
struct singular {
    mat3 left, right;
    vec3 values;
};

struct affine affine_product(const struct affine *outer, const struct affine *inner)
{
    struct affine product = {0};
    for (int row = 0; row < 3; row++) {
        product.rows[row][3] = outer->rows[row][3];
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                product.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
    }
    return product;
}

static void turn_pair(vec3 a, vec3 b, float cosine, float sine)
{
    for (int i = 0; i < 3; i++) {
        float first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

/* One step of one-sided Jacobi. Returns whether the two columns were not yet perpendicular. */
static bool make_perpendicular(struct singular *parts, int i, int j)
{
    double aa = glm_vec3_norm2(parts->left[i]);
    double bb = glm_vec3_norm2(parts->left[j]);
    double ab = glm_vec3_dot(parts->left[i], parts->left[j]);
    if (!(ab * ab > 1e-12 * aa * bb))
        return false;
    double zeta = (bb - aa) / (2 * ab);
    double tangent = copysign(1, zeta) / (fabs(zeta) + sqrt(1 + zeta * zeta));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    turn_pair(parts->left[i], parts->left[j], (float)cosine, (float)(cosine * tangent));
    turn_pair(parts->right[i], parts->right[j], (float)cosine, (float)(cosine * tangent));
    return true;
}

/* Makes perpendicular columns a rotation, though some may have no length. */
static void normalise_left(struct singular *parts)
{
    for (int i = 0; i < 3; i++)
        parts->values[i] = glm_vec3_norm(parts->left[i]);
    int shortest = parts->values[1] < parts->values[0];
    if (parts->values[2] < parts->values[shortest])
        shortest = 2;
    float *a = parts->left[(shortest + 1) % 3];
    float *b = parts->left[(shortest + 2) % 3];
    if (glm_vec3_norm2(a) == 0)
        glm_vec3_ortho(glm_vec3_norm2(b) == 0 ? GLM_XUP : b, a);
    if (glm_vec3_norm2(b) == 0)
        glm_vec3_ortho(a, b);
    glm_vec3_divs(a, glm_vec3_norm(a), a);
    glm_vec3_divs(b, glm_vec3_norm(b), b);
    vec3 across;
    glm_vec3_cross(a, b, across);
    if (glm_vec3_dot(across, parts->left[shortest]) < 0)
        glm_vec3_negate(parts->right[shortest]);
    glm_vec3_copy(across, parts->left[shortest]);
}

/* Works on the matrix itself: squaring it into a covariance would lose the thin axes. */
static struct singular decompose(mat3 matrix)
{
    enum { SWEEP_LIMIT = 8 };
    struct singular parts = {.right = GLM_MAT3_IDENTITY_INIT};
    glm_mat3_copy(matrix, parts.left);
    for (int sweep = 0, turned = 1; turned && sweep < SWEEP_LIMIT; sweep++) {
        turned = 0;
        for (int i = 0; i < 3; i++)
            turned += make_perpendicular(&parts, i, (i + 1) % 3);
    }
    normalise_left(&parts);
    return parts;
}

static void quaternion_of_matrix(mat3 rotation, float wxyz[4])
{
    versor xyzw;
    glm_mat3_quat(rotation, xyzw);
    wxyz[0] = xyzw[3];
    glm_vec3_copy(xyzw, wxyz + 1);
}

static void harmonic_basis(const vec3 direction, float basis[SH_REST_LIMIT])
{
    float x = direction[0];
    float y = direction[1];
    float z = direction[2];
    float ring = x * x + y * y;
    const float values[SH_REST_LIMIT] = {
        -0.48860251F * y,
        0.48860251F * z,
        -0.48860251F * x,
        1.09254843F * x * y,
        -1.09254843F * y * z,
        0.31539157F * (2 * z * z - ring),
        -1.09254843F * x * z,
        0.54627422F * (x * x - y * y),
        -0.59004359F * y * (3 * x * x - y * y),
        2.89061144F * x * y * z,
        -0.45704580F * y * (4 * z * z - ring),
        0.37317633F * z * (2 * z * z - 3 * ring),
        -0.45704580F * x * (4 * z * z - ring),
        1.44530572F * z * (x * x - y * y),
        -0.59004359F * x * (x * x - 3 * y * y),
    };
    memcpy(basis, values, sizeof values);
}

/* Projects the turned basis onto the basis, which is orthonormal. Four Gauss-Legendre heights by
 * eight azimuths integrate these products exactly. */
static void fit_harmonics(mat3 turn, float *matrices)
{
    static const float heights[] = {-0.86113631F, -0.33998104F, 0.33998104F, 0.86113631F};
    static const float weights[] = {0.34785485F, 0.65214515F, 0.65214515F, 0.34785485F};
    for (int sample = 0; sample < 4 * 8; sample++) {
        float z = heights[sample % 4];
        float azimuth = (float)(sample >> 2) * GLM_PI_4f;
        vec3 before = {sqrtf(1 - z * z) * cosf(azimuth), sqrtf(1 - z * z) * sinf(azimuth), z};
        vec3 after;
        glm_mat3_mulv(turn, before, after);
        float from[SH_REST_LIMIT];
        float to[SH_REST_LIMIT];
        harmonic_basis(before, from);
        harmonic_basis(after, to);
        float *entry = matrices;
        for (unsigned band = 1; band <= SH_DEGREE_LIMIT; band++)
            for (unsigned i = sh_rest_count(band - 1); i < sh_rest_count(band); i++)
                for (unsigned j = sh_rest_count(band - 1); j < sh_rest_count(band); j++)
                    *entry++ += weights[sample % 4] * GLM_PI_4f * to[i] * from[j];
    }
}

static void linear_part(const struct affine *map, mat3 linear)
{
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            linear[column][row] = (float)map->rows[row][column];
}

void splat_transform_init(struct splat_transform *transform, const struct affine *map)
{
    *transform = (struct splat_transform){.map = *map, .kind = TRANSFORM_SHIFT};
    mat3 linear;
    linear_part(map, linear);
    if (glm_vec3_eqv(linear[0], GLM_XUP) && glm_vec3_eqv(linear[1], GLM_YUP) &&
        glm_vec3_eqv(linear[2], GLM_ZUP))
        return;
    struct singular parts = decompose(linear);
    mat3 turn; /* the nearest rotation or reflection */
    glm_mat3_transpose(parts.right);
    glm_mat3_mul(parts.left, parts.right, turn);
    fit_harmonics(turn, transform->harmonics);
    glm_mat3_scale(turn, copysignf(1, glm_mat3_det(turn)));
    quaternion_of_matrix(turn, transform->rotation);
    transform->scale = glm_vec3_max(parts.values);
    bool uniform = glm_vec3_min(parts.values) > 0.99999F * transform->scale;
    transform->kind = uniform ? TRANSFORM_SIMILARITY : TRANSFORM_GENERAL;
}

static void turn_shape(const struct splat_transform *transform, struct splat *splat)
{
    const float *t = transform->rotation;
    float *q = splat->rotation;
    versor turned;
    glm_quat_mul((versor){t[1], t[2], t[3], t[0]}, (versor){q[1], q[2], q[3], q[0]}, turned);
    q[0] = turned[3];
    glm_vec3_copy(turned, q + 1);
    glm_vec3_scale(splat->scale, transform->scale, splat->scale);
}

static void stretch_shape(const struct splat_transform *transform, struct splat *splat)
{
    mat3 linear;
    mat3 axes;
    linear_part(&transform->map, linear);
    for (unsigned i = 0; i < 3; i++) {
        splat_axis(splat, i, axes[i]);
        glm_vec3_scale(axes[i], splat->scale[i], axes[i]);
    }
    glm_mat3_mul(linear, axes, axes);
    struct singular parts = decompose(axes);
    glm_vec3_copy(parts.values, splat->scale);
    quaternion_of_matrix(parts.left, splat->rotation);
}

static void turn_harmonics(const float *entry, unsigned degree, struct splat *splat)
{
    float before[SH_REST_LIMIT][3];
    memcpy(before, splat->sh, sizeof before);
    for (unsigned band = 1; band <= degree; band++) {
        for (unsigned i = sh_rest_count(band - 1); i < sh_rest_count(band); i++) {
            vec3 sum = {0};
            for (unsigned j = sh_rest_count(band - 1); j < sh_rest_count(band); j++)
                glm_vec3_muladds(before[j], *entry++, sum);
            glm_vec3_copy(sum, splat->sh[i]);
        }
    }
}

void splat_transform_apply(const struct splat_transform *transform, unsigned sh_degree,
                           struct splat *splats, uint32_t count)
{
    for (struct splat *splat = splats; splat < splats + count; splat++) {
        const double p[3] = {splat->position[0], splat->position[1], splat->position[2]};
        for (int i = 0; i < 3; i++) {
            const double *row = transform->map.rows[i];
            splat->position[i] = (float)(row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3]);
        }
        if (transform->kind == TRANSFORM_SHIFT)
            continue;
        if (transform->kind == TRANSFORM_SIMILARITY)
            turn_shape(transform, splat);
        else
            stretch_shape(transform, splat);
        turn_harmonics(transform->harmonics, sh_degree, splat);
    }
}
