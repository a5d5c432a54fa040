"""MQTT over TLS, against a real Mosquitto."""

import subprocess

import pytest
from extras import needed_program
from loopback import Mosquitto, free_port, until

import herdmark
from herdmark.formats.settings_file import MqttSettings
from herdmark.live.broker import Broker


class WithTls(Mosquitto):
    def command(self):
        command, self.tls_port = super().command(), free_port()
        with command[-1].open("a") as settings:
            settings.write(
                f"listener {self.tls_port} 127.0.0.1\ncertfile own.pem\nkeyfile own.key\n"
            )
        return command


def test_tls_reaches_only_a_broker_that_is_trusted_under_its_name(tmp_path, monkeypatch):
    needed_program("mosquitto")
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout own.key -out own.pem -subj /CN=barn -addext"
    )
    openssl = [needed_program("openssl"), *request.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run(openssl, cwd=tmp_path, check=True, capture_output=True)
    with WithTls(tmp_path) as mosquitto:

        def send(host):
            with Broker(MqttSettings(host=host, port=mosquitto.tls_port, tls=True)) as broker:
                broker.send([("visits/north", {"to": host})])

        with pytest.raises(herdmark.HerdmarkError, match="self-signed"):
            send("127.0.0.1")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
        with pytest.raises(herdmark.HerdmarkError, match="Hostname mismatch"):
            send("localhost")
        send("127.0.0.1")
        assert [body for *_, body in until(lambda: mosquitto.heard)] == [{"to": "127.0.0.1"}]
