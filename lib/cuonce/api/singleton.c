/* One object a context. */
#include "api.h"

struct instance {
    struct cuonce_object object;
    struct cuonce_once made;
    void *value;
};

struct OVERLAY singleton_state {
    struct cuonce_context_map instances;
};
OWN_WORDS(of_singleton, cuonce_singleton, struct singleton_state)

static UNLOCKS void destroy_instance(struct cuonce_call *call, const void *owner, void *object)
{
    const cuonce_singleton *const singleton = (const cuonce_singleton *)owner;
    struct instance *const instance = (struct instance *)object;
    if (!instance->made.done)
        return;
    STORE(instance->made.done, false, RELAXED);
    cuonce_run_release(call, instance->object.context, singleton->destroy, instance->value,
                       singleton->arg);
}

static const struct cuonce_object_kind instance_kind = {
    sizeof(struct instance), __alignof__(struct instance), NULL, NULL, destroy_instance};

struct create_job {
    struct cuonce_call *call;
    const cuonce_singleton *singleton;
    struct instance *instance;
};

static UNLOCKS cuonce_status create_instance(void *arg)
{
    const struct create_job *const job = (const struct create_job *)arg;
    const cuonce_singleton *const singleton = job->singleton;
    struct cuonce_context *const context = job->call->context;
    void *value = NULL;
    struct cuonce_callback callback = CUONCE_ZERO_;
    callback.create = singleton->create;
    callback.value = &value;
    callback.arg = singleton->arg;
    gpu_context back;
    TRY(cuonce_switch_to(job->call, context->identity.handle, &back));
    cuonce_log("singleton '%s': creating on %s", singleton->name, context->description.device);
    const cuonce_status status = cuonce_run_callback(job->call, &callback);
    if (status == CUONCE_OK)
        job->instance->value = value;
    else if (callback.returned_zero)
        cuonce_run_release(job->call, context, singleton->destroy, value, singleton->arg);
    cuonce_switch_back(job->call, context->identity.handle, back,
                       status); /* or at the call's end */
    return status;
}

static UNLOCKS cuonce_status find_instance(struct cuonce_call *call,
                                           const cuonce_singleton *singleton, void **object)
{
    struct cuonce_context_map *const map = &of_singleton(singleton)->instances;
    TRY(call->by_launch ? CUONCE_OK : cuonce_check_loaded(call->caller));
    TRY(cuonce_find_context(call, map, true));
    TRY(cuonce_use_object(call, map, &instance_kind, singleton));
    TRY(cuonce_publish(map, call->current.id, NULL, call->object, call->object));
    struct create_job job = {call, singleton, (struct instance *)call->object};
    TRY(cuonce_run_once(&job.instance->made, singleton->name, create_instance, &job));
    if (object)
        *object = job.instance->value;
    return CUONCE_OK;
}

static cuonce_status check_singleton(const cuonce_singleton *singleton)
{
    if (!singleton)
        return cuonce_fail(CUONCE_MISUSE, "the singleton is a null pointer");
    return singleton->create ? CUONCE_OK
                             : cuonce_fail(CUONCE_MISUSE, "the singleton has no create function");
}

static SLOW_PATH NO_MUTEX cuonce_status instance_slowly(const cuonce_singleton *singleton,
                                                        void **object, const cuonce_binary *caller)
{
    LOCKED_GPU_CALL(call, caller);
    if (object)
        *object = NULL;
    TRY(check_singleton(singleton));
    const cuonce_status status = find_instance(&call, singleton, object);
    return cuonce_blame_device(cuonce_blame(status, "singleton '%s'", singleton->name), &call);
}

cuonce_status cuonce_instance_for(cuonce_singleton *singleton, void **object,
                                  const cuonce_binary *caller)
{
    const struct instance *const instance =
        RARELY(!singleton)
            ? NULL
            : (const struct instance *)cuonce_look_up(&of_singleton(singleton)->instances.table,
                                                      cuonce_context_id(), NULL);
    if (RARELY(!instance || !cuonce_is_done(&instance->made)))
        return instance_slowly(singleton, object, caller);
    if (object)
        *object = instance->value;
    return CUONCE_OK;
}

cuonce_status cuonce_release(cuonce_singleton *singleton)
{
    LOCKED_CALL(call, NULL);
    TRY(check_singleton(singleton));
    struct cuonce_context_map *const map = &of_singleton(singleton)->instances;
    for (struct cuonce_object *object = map->objects; object && !cuonce_forked;
         object = object->next) {
        if (cuonce_exiting)
            destroy_instance(&call, singleton, object);
        else if (object->users > 0)
            return cuonce_fail(
                CUONCE_MISUSE,
                "singleton '%s' is being created: release it once its users have finished",
                singleton->name);
    }
    if (!cuonce_exiting)
        cuonce_clear_map(&call, map, &instance_kind, singleton);
    return CUONCE_OK;
}
