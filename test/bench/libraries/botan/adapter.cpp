/*
 * Botan 2 or 3 through its C++ interface. Its C interface would slow it down: that copies each
 * message in and out of a buffer of its own, a few blocks at a time.
 */
#define BOTAN_NO_DEPRECATED_WARNINGS

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include <botan/block_cipher.h>
#include <botan/cipher_mode.h>
#include <botan/hash.h>
#include <botan/version.h>
#if BOTAN_VERSION_MAJOR == 2
#include <botan/cpuid.h>
#endif

extern "C" {
#include "libraries/library.h"
}

namespace
{

constexpr size_t wide_block_bytes = 16;
constexpr size_t chacha_block_bytes = 64;
constexpr size_t chacha_counter_bytes = 4;

struct session {
    const struct job *job = nullptr;
    std::unique_ptr<Botan::BlockCipher> block;
    std::unique_ptr<Botan::Cipher_Mode> mode;
    std::unique_ptr<Botan::HashFunction> hash;
    Botan::secure_vector<uint8_t> tail;
};

void mask_features(cpu_features masked)
{
    static const std::pair<cpu_features, const char *> names[] = {
        {CPU_SSSE3, "ssse3"},   {CPU_SSSE3, "sse41"},     {CPU_SSSE3, "sse42"},
        {CPU_AVX2, "avx2"},     {CPU_BMI2, "bmi2"},       {CPU_AESNI, "aesni"},
        {CPU_PCLMUL, "clmul"},  {CPU_SHA, "sha"},         {CPU_SHA512, "intel_sha512"},
        {CPU_GFNI, "gfni"},     {CPU_VAES, "avx2_vaes"},  {CPU_VPCLMUL, "avx2_clmul"},
        {CPU_AVX512, "avx512"}, {CPU_VAES, "avx512_aes"}, {CPU_VPCLMUL, "avx512_clmul"},
    };
    std::string list;

    for (const auto &[feature, name] : names) {
        if ((masked & feature) == 0)
            continue;
        list += std::string(name) + ",";
#if BOTAN_VERSION_MAJOR == 2
        for (const auto bit : Botan::CPUID::bit_from_string(name))
            Botan::CPUID::clear_cpuid_bit(bit);
#endif
    }
    /* Botan 3 reads this when it first asks about the CPU. */
    setenv("BOTAN_CLEAR_CPUID", list.substr(0, list.size() - 1).c_str(), 1);
}

bool load(const library_setup *setup, char text[TEXT_SIZE])
{
    mask_features(setup->masked);
    snprintf(text, TEXT_SIZE, "Botan %u.%u.%u", Botan::version_major(), Botan::version_minor(),
             Botan::version_patch());
    return true;
}

std::string primitive_name(const std::string &ours)
{
    static const std::map<std::string, std::string> others = {
        {"BF", "Blowfish"},
        {"CAMELLIA-128", "Camellia-128"},
        {"CAMELLIA-192", "Camellia-192"},
        {"CAMELLIA-256", "Camellia-256"},
        {"DES-EDE", "TripleDES"},
        {"DES-EDE3", "TripleDES"},
        {"SERPENT", "Serpent"},
        {"TWOFISH", "Twofish"},
        {"CHACHA20", "ChaCha(20)"},
        {"SHA1", "SHA-1"},
        {"SHA2-224", "SHA-224"},
        {"SHA2-256", "SHA-256"},
        {"SHA2-384", "SHA-384"},
        {"SHA2-512/256", "SHA-512-256"},
        {"SHA2-512", "SHA-512"},
        {"WHIRLPOOL", "Whirlpool"},
    };

    for (const std::string &name : {ours, ours.substr(0, ours.find('-'))})
        if (others.contains(name))
            return others.at(name);
    return ours;
}

std::string mode_name(const std::string &cipher, chaining mode)
{
    const std::map<chaining, std::string> names = {
        {CHAIN_CBC, cipher + "/CBC/NoPadding"}, {CHAIN_CTR, "CTR-BE(" + cipher + ")"},
        {CHAIN_CFB, cipher + "/CFB"},           {CHAIN_CFB8, cipher + "/CFB(8)"},
        {CHAIN_OFB, "OFB(" + cipher + ")"},     {CHAIN_XTS, cipher + "/XTS"},
        {CHAIN_GCM, cipher + "/GCM"},           {CHAIN_OCB, cipher + "/OCB"},
        {CHAIN_CCM, cipher + "/CCM(16,3)"},     {CHAIN_SIV, cipher + "/SIV"},
        {CHAIN_GCM_SIV, cipher + "/GCM-SIV"},   {CHAIN_CHACHA20, cipher},
        {CHAIN_POLY1305, "ChaCha20Poly1305"},
    };

    /* Its XTS is IEEE's, and SM4's in OpenSSL is another. */
    if (cipher == "SM4" && mode == CHAIN_XTS)
        return "none";
    return names.contains(mode) ? names.at(mode) : "none";
}

void *open_session(const job *job)
{
    const algorithm &algorithm = job->algorithm;
    const std::string name = primitive_name(algorithm.primitive);
    auto made = std::make_unique<session>();

    made->job = job;
    if (algorithm.kind == KIND_DIGEST)
        made->hash = Botan::HashFunction::create(name);
    else if (algorithm.chaining == CHAIN_ECB)
        made->block = Botan::BlockCipher::create(name);
    else if (algorithm.kind == KIND_CIPHER)
        made->mode = Botan::Cipher_Mode::create(mode_name(name, algorithm.chaining),
                                                job->decrypt ? Botan::Cipher_Dir::DECRYPTION
                                                             : Botan::Cipher_Dir::ENCRYPTION);
    return made->hash || made->block || made->mode ? made.release() : nullptr;
}

void run_ecb(session &session, const call &call)
{
    const job &job = *session.job;
    const size_t blocks = job.bytes / job.algorithm.block_bytes;

    if (call.key != nullptr)
        session.block->set_key(call.key, job.algorithm.key_bytes);
    if (job.decrypt)
        session.block->decrypt_n(call.data, call.data, blocks);
    else
        session.block->encrypt_n(call.data, call.data, blocks);
}

/* finish() takes only a vector, so it gets as little of the message as it must. */
void finish(session &session, const call &call, size_t tail_bytes)
{
    const job &job = *session.job;
    uint8_t *const tail = call.data + job.bytes - tail_bytes;

    if (tail != call.data)
        session.mode->process(call.data, job.bytes - tail_bytes);
    session.tail.assign(tail, tail + tail_bytes);
    if (job.decrypt && job.algorithm.is_aead)
        session.tail.insert(session.tail.end(), call.tag, call.tag + AEAD_TAG_SIZE);
    session.mode->finish(session.tail);
    if (job.algorithm.chaining == CHAIN_SIV)
        std::rotate(session.tail.begin(), session.tail.begin() + AEAD_TAG_SIZE, session.tail.end());
    std::copy_n(session.tail.data(), tail_bytes, tail);
    std::copy_n(session.tail.data() + tail_bytes, session.tail.size() - tail_bytes, call.tag);
}

/* It starts from block 0, and OpenSSL's IV names block 1. Seeking would make its buffer again. */
void start_chacha20(session &session, const uint8_t *iv)
{
    std::array<uint8_t, chacha_block_bytes> skipped{};

    session.mode->start(iv + chacha_counter_bytes, wide_block_bytes - chacha_counter_bytes);
    session.mode->process(skipped.data(), skipped.size());
}

void run_mode(session &session, const call &call)
{
    const job &job = *session.job;
    const size_t partial_bytes = job.bytes % wide_block_bytes;

    if (call.key != nullptr)
        session.mode->set_key(call.key, job.algorithm.key_bytes);
    if (job.algorithm.chaining == CHAIN_CHACHA20)
        start_chacha20(session, call.iv);
    else if (call.iv != nullptr || job.algorithm.is_aead)
        session.mode->start(call.iv, job.algorithm.iv_bytes);
    if (job.algorithm.is_aead && takes_one_update(&job.algorithm))
        finish(session, call, job.bytes);
    else if (job.algorithm.is_aead)
        finish(session, call, job.bytes % session.mode->update_granularity());
    else if (job.algorithm.chaining == CHAIN_XTS && partial_bytes != 0)
        finish(session, call, wide_block_bytes + partial_bytes);
    else
        session.mode->process(call.data, job.bytes);
}

bool run(void *opaque, const call *call)
{
    auto &opened = *static_cast<session *>(opaque);

    try {
        if (opened.mode) {
            run_mode(opened, *call);
        } else if (opened.block) {
            run_ecb(opened, *call);
        } else {
            opened.hash->update(call->data, opened.job->bytes);
            opened.hash->final(call->tag);
        }
        return true;
    } catch (const std::exception &error) {
        fprintf(stderr, "bench: Botan: %s\n", error.what());
        return false;
    }
}

void close_session(void *opaque)
{
    delete static_cast<session *>(opaque);
}

} // namespace

extern "C" const library botan_adapter = {load, open_session, run, close_session, nullptr, nullptr};
