"""Certificates for the servers that tests start."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Certificate:
    """The file at `path` has it with its key. By default it is like a camera's: self-signed, misnamed and expired."""

    def __init__(self, path, address=None, issuer=None, authority=False):
        self.path = path
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, path.stem)])
        signer = issuer or self
        ends = datetime.now(UTC) + timedelta(days=1 if address or authority else -1)
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), x509.random_serial_number(), ends - timedelta(days=9), ends
        )
        builder = builder.add_extension(x509.BasicConstraints(authority, None), critical=True)
        if address:
            builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        certificate = builder.sign(signer.key, hashes.SHA256())
        self.fingerprint = certificate.fingerprint(hashes.SHA256()).hex(":").upper()
        pem = serialization.Encoding.PEM
        key = self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(certificate.public_bytes(pem) + key)
