import subprocess

import pytest

import scorecard_report as sr
from tests.archive.test_verify import rewrite_manifest
from tests.helpers import files_of, need, run


def key_pair(folder, name, *more):
    private, public = folder / f"{name}.pem", folder / f"{name}.pub"
    subprocess.run(
        [need("openssl"), "genpkey", "-algorithm", "ed25519", "-out", private, *more], check=True
    )
    subprocess.run(
        ["openssl", "pkey", "-in", private, "-pubout", "-out", public, "-passin", "pass:secret"],
        check=True,
    )
    return private, public


def test_several_people_sign_and_keys_are_checked(pack, tmp_path):
    (owner, owner_public), (other, other_public) = key_pair(tmp_path, "a"), key_pair(tmp_path, "b")
    run("sign", pack, "--key", owner, "--role", "../Model owner")
    assert "did not supply" in run("verify", pack)
    assert "no valid signature" in run("verify", pack, "--key", other_public, status=1)
    run("sign", pack, "--key", other, "--role", "Validation")
    printed = run("verify", pack, "--key", owner_public, "--key", other_public)
    assert "'../Model owner'" in printed
    assert "'Validation'" in printed
    assert "already signed" in run("sign", pack, "--key", other, "--role", "Validation", status=2)


def test_a_manifest_rewritten_to_match_fails_its_signature(pack, tmp_path):
    private, public = key_pair(tmp_path, "a")
    sr.sign(pack, private, "Validation")
    (pack / "report.html").write_text("All is well")
    assert "does not verify" in run("sign", pack, "--key", private, "--role", "Owner", status=2)
    rewrite_manifest(pack)
    assert "different pack digest" in run("verify", pack, "--key", public, status=1)


def test_the_role_is_signed_too(pack, tmp_path):
    statement = sr.sign(pack, key_pair(tmp_path, "a")[0], "Analyst")
    statement.write_text(statement.read_text().replace("Analyst", "Chief risk officer"))
    assert "does not match its signature" in run("verify", pack, status=1)
    statement.unlink()
    assert "whole signature" in run("verify", pack, status=1)


def test_a_build_never_replaces_a_signed_pack(pack, built, tmp_path):
    sr.sign(pack, key_pair(tmp_path, "a")[0], "Validation")
    before = files_of(pack)
    with pytest.raises(sr.ScorecardError, match="signed pack"):
        built.write(pack, pdf=False)
    assert files_of(pack) == before


def test_encrypted_and_wrong_keys(pack, tmp_path):
    private, public = key_pair(tmp_path, "a", "-aes256", "-pass", "pass:secret")
    for key, password in ((private, None), (private, "wrong"), (public, None)):
        with pytest.raises(sr.ScorecardError, match="not a PEM private key, or its password"):
            sr.sign(pack, key, "Validation", password)
    sr.sign(pack, private, "Validation", "secret")
    assert sr.verify(pack, keys=[public]).ok
    assert "not an Ed25519 public key" in run("verify", pack, "--key", private, status=2)
