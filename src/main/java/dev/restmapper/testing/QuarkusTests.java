package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkState;

import io.quarkus.test.common.DevServicesContext;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Runs the mock as a test resource, which Quarkus starts before an application and stops after. */
final class QuarkusTests {
  /** Quarkus does not tell a resource which class it is for, so the extension leaves that here. */
  private static final AtomicReference<@Nullable Supplier<ApplicationMock>> NEXT =
      new AtomicReference<>();

  private QuarkusTests() {}

  static void startNext(Supplier<ApplicationMock> start) {
    NEXT.set(start);
  }

  /** It is public only because Quarkus calls its constructor. */
  public static final class Resource
      implements QuarkusTestResourceLifecycleManager, DevServicesContext.ContextAware {
    private static final String PREFIX = "quarkus.kubernetes-client.";

    private Map<String, String> ofDevServices = Map.of();
    private @Nullable ApplicationMock mock;

    public Resource() {}

    @Override
    public void setIntegrationTestContext(DevServicesContext context) {
      ofDevServices = context.devServicesProperties();
    }

    @Override
    public Map<String, String> start() {
      refuseOtherServers();
      Supplier<ApplicationMock> start = NEXT.get();
      checkState(
          start != null, "@DiscoveryMock needs @QuarkusTest, and JUnit's conditions to be active");
      mock = start.get();
      return mock.properties.values();
    }

    /** These outrank system properties, and were fixed when Quarkus built the application. */
    private void refuseOtherServers() {
      checkState(
          !ofDevServices.containsKey(PREFIX + "api-server-url"),
          "The application would talk to Dev Services, and not to @DiscoveryMock. Set"
              + " %sdevservices.enabled=false",
          PREFIX);
      for (String name : List.of("api-server-url", "master-url", "kubeconfig-file")) {
        checkState(
            ConfigProvider.getConfig().getOptionalValue(PREFIX + name, String.class).isEmpty(),
            "The application would talk to the cluster in %s, and not to @DiscoveryMock. Set that"
                + " property only in other profiles than the test's",
            PREFIX + name);
      }
    }

    @Override
    public void stop() {
      if (mock != null) {
        mock.stop();
      }
    }
  }
}
