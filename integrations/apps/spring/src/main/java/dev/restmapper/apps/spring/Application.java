package dev.restmapper.apps.spring;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpClient;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class Application {
  private final KubernetesClient client;
  private final MappedKubernetesClient mapped;
  private final DynamicRestMapper mapper;
  private final Environment environment;

  Application(
      KubernetesClient client,
      MappedKubernetesClient mapped,
      DynamicRestMapper mapper,
      Environment environment) {
    this.client = client;
    this.mapped = mapped;
    this.mapper = mapper;
    this.environment = environment;
  }

  public static void main(String[] args) {
    SpringApplication.run(Application.class, args);
  }

  @GetMapping("/gadgets")
  String gadgets() {
    return client.resources(Gadget.class).list().getItems().stream()
        .map(gadget -> gadget.getMetadata().getName())
        .toList()
        .toString();
  }

  @GetMapping("/plural")
  String plural() {
    return mapped.mapper() == mapper ? mapper.resolve("gadget").gvr().resource() : "two mappers";
  }

  @GetMapping("/client")
  String client() {
    return client.getMasterUrl() + " " + client.getNamespace();
  }

  @GetMapping("/greeting")
  String greeting() {
    return environment.getProperty("greeting", "none");
  }

  /** The hook runs beside the framework's own, so it waits for that one. */
  @GetMapping("/report-close")
  void reportClose() {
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
