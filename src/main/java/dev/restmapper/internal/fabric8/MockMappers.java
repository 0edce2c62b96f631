package dev.restmapper.internal.fabric8;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import dev.restmapper.mapping.RestMapper;
import io.fabric8.kubernetes.client.Config;
import java.util.List;
import java.util.Map;

/** The mappers on clients of our mock server, so that its reset can reach an application's. */
public final class MockMappers {
  private static final Map<RestMapper, String> URLS = new MapMaker().weakKeys().makeMap();

  private MockMappers() {}

  /** It does nothing for a client of any other server. */
  public static void register(RestMapper mapper, Config config) {
    if (MockContexts.isOurs(config)) {
      URLS.put(mapper, config.getMasterUrl());
    }
  }

  public static List<RestMapper> at(String url) {
    return List.copyOf(Maps.filterValues(URLS, url::equals).keySet());
  }
}
