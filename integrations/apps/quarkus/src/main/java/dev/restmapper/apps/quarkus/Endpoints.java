package dev.restmapper.apps.quarkus;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;

@Path("/")
public class Endpoints {
  private final KubernetesClient client;
  private final MappedKubernetesClient mapped;
  private final DynamicRestMapper mapper;

  Endpoints(KubernetesClient client, MappedKubernetesClient mapped, DynamicRestMapper mapper) {
    this.client = client;
    this.mapped = mapped;
    this.mapper = mapper;
  }

  @GET
  @Path("gadgets")
  public String gadgets() {
    return client.resources(Gadget.class).list().getItems().stream()
        .map(gadget -> gadget.getMetadata().getName())
        .toList()
        .toString();
  }

  @GET
  @Path("plural")
  public String plural() {
    return mapped.mapper() == mapper ? mapper.resolve("gadget").gvr().resource() : "two mappers";
  }

  @GET
  @Path("client")
  public String client() {
    return client.getMasterUrl() + " " + client.getNamespace();
  }

  /** The hook runs beside the framework's own, so it waits for that one. */
  @GET
  @Path("report-close")
  public void reportClose() {
    HttpClient http = client.getHttpClient();
    Runnable report =
        () -> {
          for (int i = 0; i < 2000 && !http.isClosed(); i++) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
          }
          System.out.println("The client is " + (http.isClosed() ? "closed" : "open"));
        };
    Runtime.getRuntime().addShutdownHook(new Thread(report));
  }
}
