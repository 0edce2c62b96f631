package dev.restmapper.spring;

import static com.google.common.base.Preconditions.checkArgument;
import static java.time.temporal.ChronoUnit.SECONDS;

import dev.restmapper.DynamicRestMapper;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The starter's properties. A bare number is in seconds, because Spring's usual milliseconds would
 * turn a poll interval of 30 into a flood.
 *
 * @param enabled Whether the injected KubernetesClient is wrapped. If not, it is the stock client.
 * @param watchCrds Whether to see changes to CRDs within a second. It needs the right to list and
 *     watch them.
 * @param pollInterval How often discovery is read in the background. Zero turns that off. A bare
 *     number is in seconds.
 * @param timeout The longest that a lookup waits for discovery. A bare number is in seconds.
 */
@ConfigurationProperties("restmapper")
record RestMapperProperties(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("false") boolean watchCrds,
    @DefaultValue("30s") @DurationUnit(SECONDS) Duration pollInterval,
    @DefaultValue("10s") @DurationUnit(SECONDS) Duration timeout) {
  RestMapperProperties {
    checkArgument(
        !pollInterval.isNegative(), "restmapper.poll-interval is negative: %s", pollInterval);
    checkArgument(
        timeout.compareTo(Duration.ZERO) > 0,
        "restmapper.timeout must be positive, not %s",
        timeout);
  }

  void applyTo(DynamicRestMapper.Builder options) {
    options.loadOnStart().pollInterval(pollInterval).timeout(timeout);
    if (watchCrds) {
      options.watchCrds();
    }
  }
}
