/* Prometheus's text format. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/version.h"

static void introduce(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP relightd_%s %s\n# TYPE relightd_%s %s\n", name, help, name, type);
}

static void write_labelled(FILE *out, const char *name, const char *label, const char *text,
                           double value)
{
    fprintf(out, "relightd_%s{%s=\"", name, label);
    for (; *text; text++) {
        if (strchr("\"\\\n", *text))
            fputc('\\', out);
        fputc(*text == '\n' ? 'n' : *text, out);
    }
    fprintf(out, "\"} %.15g\n", value);
}

static void write_requests(FILE *out, const struct metrics *metrics)
{
    introduce(out, "requests_total", "counter", "Requests, by route and status.");
    for (size_t route = 0; route <= route_count; route++) {
        for (int status = 0; status < METRICS_STATUS_LIMIT; status++) {
            unsigned long long count = metrics->requests[route][status];
            if (count > 0)
                fprintf(out, "relightd_requests_total{route=\"%s\",status=\"%d\"} %llu\n",
                        route < route_count ? routes[route].name : "none", status, count);
        }
    }
}

static void write_stages(FILE *out, const struct metrics *metrics)
{
    introduce(out, "stage_seconds", "histogram", "Time that rendered requests spent, by stage.");
    for (int stage = 0; stage < TIMING_COUNT; stage++) {
        const struct histogram *histogram = &metrics->stages[stage];
        unsigned long long count = 0;
        for (int bucket = 0; bucket < METRICS_BUCKET_COUNT; bucket++) {
            char bound[32] = "+Inf";
            if (isfinite(metrics_bucket_ms[bucket]))
                snprintf(bound, sizeof bound, "%g", metrics_bucket_ms[bucket] / 1e3);
            count += histogram->buckets[bucket];
            fprintf(out, "relightd_stage_seconds_bucket{stage=\"%s\",le=\"%s\"} %llu\n",
                    timing_names[stage], bound, count);
        }
        write_labelled(out, "stage_seconds_sum", "stage", timing_names[stage],
                       (double)histogram->microseconds / 1e6);
        write_labelled(out, "stage_seconds_count", "stage", timing_names[stage], (double)count);
    }
}

static void write_users(FILE *out, const struct users *users)
{
    introduce(out, "user_requests_total", "counter", "Requests, by user.");
    for (const struct user *user = users->list; user < users->list + users->count; user++)
        write_labelled(out, "user_requests_total", "user", user->name, (double)user->requests);
    introduce(out, "user_gpu_seconds_total", "counter", "GPU time, by user.");
    for (const struct user *user = users->list; user < users->list + users->count; user++)
        write_labelled(out, "user_gpu_seconds_total", "user", user->name,
                       (double)user->gpu_microseconds / 1e6);
}

static void write_levels(FILE *out, struct service *service)
{
    struct scheduler *scheduler = &service->scheduler;
    struct gate_load lanes = gate_load(&scheduler->gates[RESOURCE_GPU]);
    struct gate_load encoders = gate_load(&scheduler->gates[RESOURCE_ENCODER]);
    struct renderer_status gpu = renderer_status(service->renderer);
    struct catalog_counters catalog = catalog_counters(service->catalog);
    const struct {
        const char *name; /* a counter's ends in _total */
        double value;
        const char *help;
    } rows[] = {
        {"connections", service->peers.count, "Open connections."},
        {"connections_dropped_total", service->peers.dropped, "Closed for slowness or for room."},
        {"reply_bytes_total", service->metrics.reply_bytes, "Bytes of the bodies sent."},
        {"reply_bytes_unsent", scheduler_held(scheduler, QUOTA_REPLY_BYTES),
         "Images not yet sent."},
        {"queue_requests", scheduler_held(scheduler, QUOTA_REQUESTS), "Waiting or at work."},
        {"queue_waiting", lanes.waiting + encoders.waiting, "Frames waiting for a turn."},
        {"lanes", gpu.concurrency, "Frames that can be drawn at once."},
        {"lanes_busy", lanes.running, "Frames being drawn."},
        {"gpu_memory_bytes", gpu.memory_used, "GPU memory in use."},
        {"gpu_memory_budget_bytes", gpu.device->memory_budget, "GPU memory that may be used."},
        {"cache_bytes", gpu.cache_bytes, "Cached G-buffers and shadow maps."},
        {"cache_hits_total", gpu.cache_hits, "Layers found in the cache."},
        {"cache_misses_total", gpu.cache_misses, "Layers that had to be drawn."},
        {"resident_scenes", catalog.resident_scenes, "Scenes on the GPU."},
        {"resident_environments", catalog.resident_envs, "Maps on the GPU."},
        {"loads_running", catalog.loading, "Scenes and maps being loaded."},
        {"loads_host_bytes", catalog.loading_host_bytes, "Host memory that loads have reserved."},
        {"loads_total", catalog.loads, "Scenes and maps loaded."},
        {"load_failures_total", catalog.load_failures, "Loads that failed."},
        {"load_seconds_total", catalog.load_seconds, "Time spent loading."},
        {"evictions_total", catalog.evictions, "Scenes and maps freed for room or idleness."},
        {"uploads_running", scheduler_held(scheduler, QUOTA_UPLOADS), "Uploads being received."},
        {"uploads_total", catalog.uploads, "Uploads stored."},
        {"upload_bytes_total", catalog.uploaded_bytes, "Bytes of the uploads stored."},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *name = rows[i].name;
        introduce(out, name, strstr(name, "_total") ? "counter" : "gauge", rows[i].help);
        fprintf(out, "relightd_%s %.15g\n", name, rows[i].value);
    }
    introduce(out, "build_info", "gauge", "The version that is running.");
    write_labelled(out, "build_info", "version", RELIGHTD_VERSION, 1);
    introduce(out, "device_info", "gauge", "The Vulkan device.");
    write_labelled(out, "device_info", "name", gpu.device->name, 1);
}

bool route_metrics(struct exchange *exchange, struct error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return error_out_of_memory(err);
    write_requests(out, &exchange->service->metrics);
    write_stages(out, &exchange->service->metrics);
    write_users(out, &exchange->service->users);
    write_levels(out, exchange->service);
    if (fclose(out) != 0) {
        free(text);
        return error_out_of_memory(err);
    }
    struct reply_body content = {"text/plain; version=0.0.4; charset=utf-8", text, size, text,
                                 free};
    return reply_content(exchange, MHD_HTTP_OK, content, err);
}
