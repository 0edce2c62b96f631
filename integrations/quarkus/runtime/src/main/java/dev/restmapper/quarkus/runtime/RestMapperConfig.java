package dev.restmapper.quarkus.runtime;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;

/** The extension's properties. Quarkus needs this to be public. */
@ConfigMapping(prefix = "quarkus.restmapper")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface RestMapperConfig {
  /** Whether the injected KubernetesClient is wrapped. If not, it is the stock client. */
  @WithDefault("true")
  boolean enabled();

  /** Whether to see changes to CRDs within a second. It needs the right to list and watch them. */
  @WithDefault("false")
  boolean watchCrds();

  /** How often discovery is read in the background. Zero turns that off. */
  @WithDefault("30s")
  Duration pollInterval();

  /** The longest that a lookup waits for discovery. */
  @WithDefault("10s")
  Duration timeout();
}
