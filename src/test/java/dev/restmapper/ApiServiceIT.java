package dev.restmapper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Clients;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.APIService;
import io.fabric8.kubernetes.api.model.APIServiceBuilder;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An aggregated API that comes, dies and goes. None of that makes a CRD event. */
@Tag("any-server")
class ApiServiceIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final String GROUP = "metrics.example.com";

  @Test
  void anApiThatDiesKeepsItsMappings() throws Exception {
    Config tls =
        Clients.config("https://127.0.0.1:1")
            .withClientCertFile(server.file("certs/apiserver.crt"))
            .withClientKeyFile(server.file("certs/apiserver.key"))
            .withClientKeyAlgo("RSA")
            .build();
    HttpsServer backend =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    backend.setHttpsConfigurator(new HttpsConfigurator(SSLUtils.sslContext(tls)));
    backend.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "application/json");
          LoopbackServer.send(
              exchange,
              exchange.getRequestURI().getPath().equals("/apis/" + GROUP + "/v1") ? 200 : 404,
              """
          {"kind":"APIResourceList","apiVersion":"v1","groupVersion":"metrics.example.com/v1",
           "resources":[{"name":"gauges","singularName":"gauge","kind":"Gauge","namespaced":true,"verbs":["get"]}]}"""
                  .getBytes(UTF_8));
        });
    backend.start();
    var service =
        new ServiceBuilder()
            .withNewMetadata()
            .withName("metrics")
            .endMetadata()
            .withNewSpec()
            .withType("ExternalName")
            .withExternalName("localhost")
            .endSpec()
            .build();
    APIService api =
        new APIServiceBuilder()
            .withNewMetadata()
            .withName("v1." + GROUP)
            .endMetadata()
            .withNewSpec()
            .withGroup(GROUP)
            .withVersion("v1")
            .withGroupPriorityMinimum(100)
            .withVersionPriority(100)
            .withInsecureSkipTLSVerify(true)
            .withNewService("metrics", "default", backend.getAddress().getPort())
            .endSpec()
            .build();
    try (var nobody = server.client(server.newUser());
        var mapper =
            DynamicRestMapper.builder(nobody).pollInterval(Duration.ofMillis(100)).build()) {
      Mirror mirror = Mirror.of(mapper);
      server.admin().resourceList(service, api).create();
      Waits.untilPasses(() -> assertThat(mapper.find(new GroupKind(GROUP, "Gauge"))).isPresent());

      backend.stop(0);
      // An edit makes the server look at the backend now, and not within its next minute.
      server
          .admin()
          .resource(api)
          .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"versionPriority\":101}}");
      Waits.until(() -> mapper.status().unavailableGroupVersions().contains(GROUP + "/v1"));
      assertThat(mapper.mappingFor(GROUP + "/v1", "Gauge").gvr().resource()).isEqualTo("gauges");
      assertThatThrownBy(() -> mapper.find(new GroupKind(GROUP, "Other")))
          .isInstanceOf(DiscoveryUnavailableException.class);
      assertThat(mapper.find(new GroupKind("apps", "Other"))).isEmpty();
      assertThat(mirror.removed).isEmpty();

      server.admin().resource(api).delete();
      mirror.awaitExactly(GROUP);
    } finally {
      backend.stop(0);
    }
  }
}
