/* Saved states. A snapshot holds no pointer, so serializing it only adds a checksum. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

typedef struct {
    uint64_t owner; /* the hash of the token; when serialized, of all that follows too */
    VdRun run;
    double cells[];
} Snapshot;

static size_t snapshot_size(const VdInstance *self) {
    return sizeof(Snapshot) + self->model->n_cells * sizeof(double);
}

/* FNV-1a. It catches damage and mix-ups; it is no defense against forgery. */
static uint64_t mixed(uint64_t hash, const void *data, size_t size) {
    for (const unsigned char *byte = data; size--; byte++) hash = (hash ^ *byte) * 0x100000001b3u;
    return hash;
}

static uint64_t token_hash(const VdInstance *self) {
    const char *token = self->model->token;
    return mixed(0xcbf29ce484222325u, token, strlen(token)) + (uint64_t)self->is_model_exchange;
}

static uint64_t checksum(const VdInstance *self, const void *snapshot) {
    const size_t skipped = offsetof(Snapshot, run);
    return mixed(token_hash(self), (const char *)snapshot + skipped, snapshot_size(self) - skipped);
}

static int is_ours(VdInstance *self, const Snapshot *snapshot) {
    if (snapshot && snapshot->owner == token_hash(self)) return 1;
    return vd_fail(self, "the saved state is NULL, or comes from another FMU.");
}

VD_INTERNAL int vd_save(VdInstance *self, void **handle) {
    if (!handle) return vd_fail(self, "the pointer is NULL.");
    if (*handle && !is_ours(self, *handle)) return 0;
    Snapshot *snapshot = *handle ? *handle : calloc(1, snapshot_size(self));
    if (!snapshot) return vd_fail(self, "out of memory.");
    snapshot->owner = token_hash(self);
    snapshot->run = self->run;
    memcpy(snapshot->cells, self->cells, self->model->n_cells * sizeof(double));
    *handle = snapshot;
    return 1;
}

VD_INTERNAL int vd_restore(VdInstance *self, const void *handle) {
    const Snapshot *snapshot = handle;
    if (!is_ours(self, snapshot)) return 0;
    self->run = snapshot->run;
    memcpy(self->cells, snapshot->cells, self->model->n_cells * sizeof(double));
    self->traced = VD_NOT_TRACED;
    return 1;
}

VD_INTERNAL int vd_discard(void **handle) {
    if (handle) {
        free(*handle);
        *handle = NULL;
    }
    return 1;
}

VD_INTERNAL int vd_serialized_size(VdInstance *self, const void *handle, size_t *size) {
    if (!size) return vd_fail(self, "the pointer is NULL.");
    *size = snapshot_size(self);
    return is_ours(self, handle);
}

VD_INTERNAL int vd_serialize(VdInstance *self, const void *handle, void *bytes, size_t size) {
    const size_t needed = snapshot_size(self);
    if (!is_ours(self, handle)) return 0;
    if (!bytes || size < needed)
        return vd_fail(self, "the state needs %u bytes.", (unsigned)needed);
    const uint64_t sum = checksum(self, handle);
    memcpy(bytes, handle, needed);
    memcpy(bytes, &sum, sizeof sum);
    return 1;
}

/* Here the handle is only a result, which a host need not have cleared. So it is never reused. */
VD_INTERNAL int vd_deserialize(VdInstance *self, const void *bytes, size_t size, void **handle) {
    uint64_t sum = 0;
    if (!bytes || !handle) return vd_fail(self, "a pointer is NULL.");
    if (size == snapshot_size(self)) memcpy(&sum, bytes, sizeof sum);
    if (size != snapshot_size(self) || sum != checksum(self, bytes))
        return vd_fail(self, "the saved state is damaged, or comes from another FMU.");
    Snapshot *snapshot = calloc(1, size);
    if (!snapshot) return vd_fail(self, "out of memory.");
    memcpy(snapshot, bytes, size);
    snapshot->owner = token_hash(self);
    *handle = snapshot;
    return 1;
}
