package dev.restmapper.testing;

import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.restmapper.internal.wire.ApiPath;
import dev.restmapper.internal.wire.DiscoveryDocuments;
import dev.restmapper.internal.wire.GroupVersion;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** The mock server's discovery, with the faults that a test has set. */
final class MockDiscovery {
  private static final String AGGREGATED =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

  final Set<String> unavailableGroups = ConcurrentHashMap.newKeySet();
  final AtomicInteger requests = new AtomicInteger();
  volatile boolean aggregated = true;
  volatile Duration delay = Duration.ZERO;
  volatile List<Pattern> hiddenApiVersions = List.of();

  boolean isHidden(String group, String version) {
    String apiVersion = new GroupVersion(group, version).toString();
    return hiddenApiVersions.stream().anyMatch(hidden -> hidden.matcher(apiVersion).find());
  }

  MockResponse answer(ApiPath path, RecordedRequest request, List<RestMapping> served) {
    MockResponse response = document(path, request, documents(served));
    return delay.isZero() ? response : response.setBodyDelay(delay);
  }

  private DiscoveryDocuments documents(List<RestMapping> served) {
    Set<String> unavailable = Set.copyOf(unavailableGroups);
    List<GroupVersion> down = new ArrayList<>();
    for (String group : unavailable) {
      // A dead aggregated API is listed by its APIService, though nobody can tell its kinds.
      if (served.stream().noneMatch(m -> m.gvk().group().equals(group)) && !isHidden(group, "v1")) {
        down.add(new GroupVersion(group, "v1"));
      }
    }
    List<RestMapping> shown =
        served.stream().filter(m -> !isHidden(m.gvk().group(), m.gvk().version())).toList();
    DiscoveryDocuments documents = new DiscoveryDocuments(shown, unavailable);
    down.forEach(documents::list);
    return documents;
  }

  private MockResponse document(ApiPath path, RecordedRequest request, DiscoveryDocuments all) {
    if (!path.version().isEmpty() || !path.group().isEmpty()) {
      return (path.version().isEmpty()
              ? all.legacyGroup(path.group())
              : all.legacyVersion(path.group(), path.version()))
          .map(Responses::json)
          .orElseGet(Responses::notServed);
    }
    if (!aggregated || !nullToEmpty(request.getHeader("Accept")).contains("v=v2;")) {
      return Responses.json(all.legacyRoot(path.core()));
    }
    String body = all.aggregated(path.core());
    String etag =
        '"' + Ascii.toUpperCase(Hashing.sha512().hashString(body, UTF_8).toString()) + '"';
    // The server underneath can delay only a reply that has a body.
    boolean unchanged = etag.equals(request.getHeader("If-None-Match")) && delay.isZero();
    return (unchanged
            ? new MockResponse().setResponseCode(304)
            : Responses.of(200, AGGREGATED, body))
        .setHeader("ETag", etag);
  }

  void reset() {
    unavailableGroups.clear();
    requests.set(0);
    aggregated = true;
    delay = Duration.ZERO;
    hiddenApiVersions = List.of();
  }
}
