<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.restmapper</groupId>
    <artifactId>kubernetes-restmapper-integrations</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>apps</artifactId>
  <packaging>pom</packaging>
  <description>Applications that add one dependency, and the tests that start them.</description>

  <modules>
    <module>quarkus</module>
    <module>quarkus-operator</module>
    <module>spring</module>
    <module>tests</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <finalName>app</finalName>
    <pluginManagement>
      <plugins>
        <plugin>
          <!-- Adds the tests that are the same in every framework. -->
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.2</version>
          <executions>
            <execution>
              <goals><goal>add-test-source</goal><goal>add-test-resource</goal></goals>
              <configuration>
                <sources><source>${cases}/src/test/java</source></sources>
                <resources><resource><directory>${cases}/src/test/resources</directory></resource></resources>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <!-- The tests module runs an application's "*Case" tests itself, in a JVM with this class path. -->
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
          <executions>
            <execution>
              <phase>package</phase>
              <goals><goal>build-classpath</goal></goals>
              <configuration><outputFile>${project.build.directory}/classpath.txt</outputFile></configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
