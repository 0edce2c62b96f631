package dev.restmapper;

import static dev.restmapper.support.SimulatedServer.POD;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.restmapper.support.Clients;
import dev.restmapper.support.LoopbackServer;
import dev.restmapper.support.Recordings;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application's own ObjectMapper, which Spring and Quarkus hand to the client. */
class ClientSerializationTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsSettingsDoNotChangeHowDiscoveryIsRead(boolean aggregated) throws IOException {
    var documents =
        aggregated
            ? Recordings.aggregated("captures/1.34/aggregated")
            : Recordings.legacy("captures/1.34");
    ObjectMapper snakeCase =
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .enable(DeserializationFeature.ACCEPT_EMPTY_STRING_AS_NULL_OBJECT);
    try (var server = new LoopbackServer(documents);
        var client =
            new KubernetesClientBuilder()
                .withConfig(Clients.config(server.url()).build())
                .withKubernetesSerialization(new KubernetesSerialization(snakeCase, true))
                .build();
        var mapper = DynamicRestMapper.create(client)) {
      assertThat(mapper.resolve("po").gvk()).isEqualTo(POD.gvk());
      assertThat(mapper.snapshot()).isEqualTo(Recordings.snapshot(documents));
    }
  }
}
