/* One object a context. */
#include "places.h"
#include "value.h"

struct instance {
    struct cuonce_resident resident;
    uint64_t creator;
    bool made;
    void *object;
};

static void destroy_instance(struct cuonce_call *call, void *owner, void *resident)
{
    const cuonce_singleton *const singleton = owner;
    struct instance *const instance = resident;
    if (!instance->made)
        return;
    STORE(instance->made, false, RELAXED);
    cuonce_run_release(call, instance->resident.context, singleton->destroy, instance->object,
                       singleton->arg);
}

static const struct cuonce_tenancy instances = {sizeof(struct instance), _Alignof(struct instance),
                                                NULL, destroy_instance};

static cuonce_status create_instance(struct cuonce_call *call, const cuonce_singleton *singleton,
                                     struct instance *instance)
{
    if (!cuonce_claim(&instance->creator))
        return cuonce_cycle();
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = &instance->creator;
    if (instance->made)
        return CUONCE_OK;
    DETOUR(detour, call->storage->identity.handle);
    TRY(detour.status);
    cuonce_log("singleton '%s': creating on %s", singleton->name,
               call->storage->description.device);
    void *object = NULL;
    struct cuonce_callback create = {
        .create = singleton->create, .value = &object, .arg = singleton->arg};
    const cuonce_status status = cuonce_run(call, &create);
    if (status == CUONCE_OK) {
        instance->object = object;
        STORE(instance->made, true, RELEASE);
    } else if (create.returned_zero) {
        cuonce_run_release(call, call->storage, singleton->destroy, object, singleton->arg);
    }
    return status;
}

static cuonce_status find_instance(struct cuonce_call *call, cuonce_singleton *singleton,
                                   void **object)
{
    TRY(cuonce_check_linked(call->caller));
    TRY(cuonce_visit(call, true));
    CLEANUP(cuonce_move_on)
    void *const resident = cuonce_move_in(call, &singleton->own.places, &instances, singleton);
    struct instance *const instance = resident;
    if (!instance)
        return CUONCE_NO_MEMORY;
    TRY(create_instance(call, singleton, instance));
    if (object)
        *object = instance->object;
    return CUONCE_OK;
}

static cuonce_status check_singleton(const cuonce_singleton *singleton)
{
    if (!singleton)
        return cuonce_fail(CUONCE_MISUSE, "the singleton is a null pointer");
    TRY(cuonce_check_version(singleton->version, "singleton"));
    return singleton->create ? CUONCE_OK
                             : cuonce_fail(CUONCE_MISUSE, "the singleton has no create function");
}

__attribute__((cold, noinline)) static cuonce_status
instance_slowly(cuonce_singleton *singleton, void **object, const cuonce_binary *caller)
{
    VISITING_CALL(call, caller);
    if (object)
        *object = NULL;
    TRY(check_singleton(singleton));
    const cuonce_status status = find_instance(&call, singleton, object);
    if (status != CUONCE_OK)
        cuonce_blame(status, "singleton '%s'", singleton->name);
    return cuonce_blame_device(status, &call);
}

cuonce_status cuonce_instance_from(cuonce_singleton *singleton, void **object,
                                   const cuonce_binary *caller)
{
    const struct instance *const instance =
        singleton ? cuonce_resident_here(&singleton->own.places) : NULL;
    if (RARELY(!instance || !LOAD(instance->made, ACQUIRE)))
        return instance_slowly(singleton, object, caller);
    if (object)
        *object = instance->object;
    return CUONCE_OK;
}

cuonce_status cuonce_release(cuonce_singleton *singleton)
{
    CALL(call, NULL);
    TRY(check_singleton(singleton));
    struct cuonce_resident *resident = singleton->own.places.residents;
    for (; resident && !cuonce_forked; resident = resident->next) {
        if (cuonce_exiting)
            destroy_instance(&call, singleton, resident);
        else if (resident->users > 0)
            return cuonce_fail(
                CUONCE_MISUSE,
                "singleton '%s' is being created: release it once its users have finished",
                singleton->name);
    }
    if (!cuonce_exiting)
        cuonce_evict_all(&call, &singleton->own.places, &instances, singleton);
    return CUONCE_OK;
}
