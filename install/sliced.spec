# rpmbuild -tb sliced-VERSION.tar.xz, on what `meson dist` makes.
# Its option --define 'meson_options ...' adds options to `meson setup`.

# The checks of constant time and of wiped secrets are made without link-time optimisation.
%global _lto_cflags %{nil}
# No program links the module.
%global __provides_exclude_from /ossl-modules/

Name:           openssl-provider-sliced
Version:        0.2.0
Release:        1%{?dist}
Summary:        OpenSSL provider of fast x86-64 ciphers and digests
License:        Apache-2.0
Source0:        sliced-%{version}.tar.xz
ExclusiveArch:  x86_64

BuildRequires:  gcc meson >= 0.61 pkgconfig(libcrypto) >= 3.0 pkgconfig(libssl)
BuildRequires:  perl-interpreter perl(:VERSION) >= 5.32
BuildRequires:  perl(Carp) perl(Cwd) perl(Exporter) perl(File::Basename) perl(FindBin)
BuildRequires:  perl(JSON::PP) perl(List::Util) perl(Math::BigInt) perl(Symbol)
BuildRequires:  perl(experimental) perl(lib) perl(overload) perl(parent) perl(warnings)
Requires(preun): coreutils grep

%description
Gives unchanged programs faster, constant-time ciphers and digests.
Installing activates nothing: "sliced-switch on" does, and removing the
package undoes that. sliced-crypt opens data that was encrypted with a raw key.

%prep
%setup -q -n sliced-%{version}

%build
%set_build_flags
meson setup build --buildtype=plain --prefix=%{_prefix} -Dmodulesdir=%{_libdir}/ossl-modules \
    -Dtests=false %{?meson_options}
ninja -C build %{?_smp_mflags}

%install
meson install -C build --no-rebuild --destdir %{buildroot}

%preun -f install/prerm

%files
%license LICENSE
%{_libdir}/ossl-modules/sliced.so
%{_bindir}/sliced-*
%{_includedir}/sliced.h
%{_datadir}/sliced
%{_mandir}/man[17]/*sliced*
%doc %{_datadir}/doc/sliced
