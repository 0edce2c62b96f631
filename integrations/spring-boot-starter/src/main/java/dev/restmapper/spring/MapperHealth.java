package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MapperStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the health indicator says. It is up from the first good read on, as hits outlast an outage.
 *
 * @param status the code of a Spring Boot status
 */
record MapperHealth(String status, Map<String, Object> details) {
  static MapperHealth of(DynamicRestMapper mapper) {
    MapperStatus status = mapper.status();
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("mappings", status.mappingCount());
    details.put("watch", status.watchState().name());
    status.lastError().ifPresent(error -> details.put("lastError", error.toString()));
    return new MapperHealth(status.lastRead().isPresent() ? "UP" : "DOWN", details);
  }
}
