/** The library and fabric8 are automatic modules, so this one names the modules that they use. */
module dev.restmapper.consumer {
  requires dev.restmapper;
  requires kubernetes.client.api;
  requires com.google.common;
  requires org.slf4j;
  requires org.snakeyaml.engine;
  requires com.fasterxml.jackson.databind;

  // Only for the stub server.
  requires jdk.httpserver;
}
