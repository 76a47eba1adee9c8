#include "server/http/service.h"

#include <sys/eventfd.h>

bool service_check_ready(struct service *service, struct error *err)
{
    switch (atomic_load(&service->state)) {
    case SERVICE_READY:
        return true;
    case SERVICE_DRAINING:
        return error_set(err, ERROR_BUSY, "the server is stopping; try again shortly");
    default:
        return error_set(err, ERROR_DEVICE,
                         "the server has lost its device and is stopping; try again shortly");
    }
}

void service_check_device(struct service *service)
{
    if (!renderer_status(service->renderer).lost)
        return;
    service->state = SERVICE_DEVICE_LOST;
    scheduler_close(&service->scheduler);
    catalog_stop(service->catalog);
    eventfd_write(service->wake_fd, 1);
}
