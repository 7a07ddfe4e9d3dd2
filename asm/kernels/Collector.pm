# Merges the manifests of kernels::Declare, and refuses any contradiction among them.
package kernels::Collector;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm::Features qw(feature_set);
use kernels::Kinds    qw(%KINDS %ARGUMENTS_BEFORE_WORKSPACE);

our @EXPORT_OK = qw(collect uses_512_bits);

sub uses_512_bits ($kernel) { return ( $kernel->{widest} // 0 ) == 64 }

sub _put ( $hash, $key, $value, $what ) {
    die "$what is given twice\n" if exists $hash->{$key};
    return $hash->{$key} = $value;
}

sub _find ( $all, $list, $name, $user ) {
    return $all->{$list}{$name} // die "$user names $name, which is not among the $list\n";
}

sub _reach ( $all, $kernel, $symbol ) {
    my $function = _find( $all, 'functions', $symbol, $kernel->{name} );
    my $features = feature_set( $kernel->{features}->@* );
    die "$symbol needs more features than $kernel->{name}\n" if $function->{features} & ~$features;
    die "$symbol is not constant-time, as $kernel->{name} claims to be\n"
        if $kernel->{constant_time} && !$function->{constant_time};
    $function->{is_reached} = 1;
    $kernel->{$_} = max( $kernel->{$_} // 0, $function->{$_} )
        for qw(stack_bytes workspace_bytes widest);
    return;
}

sub _give_role ( $kernel, $role, $function ) {
    die "$kernel->{name} can have no role $role\n"
        if !$KINDS{ $kernel->{kind} }{roles}{$role} && !$function->{c_parameters};
    return _put( $kernel->{roles}, $role, $function, "$role of $kernel->{name}" );
}

sub _add_borrowed_roles ( $all, $kernel ) {
    my ( $shares, $in_c ) = map { $_ // {} } $kernel->@{qw(shares in_c)};
    for my $role ( sort keys $shares->%* ) {
        my $owner    = _find( $all, 'kernels', $shares->{$role}, $kernel->{name} );
        my $function = $owner->{roles}{$role};
        die "$owner->{name} has no $role of its own for $kernel->{name}\n"
            if !$function || ( $function->{kernel} // q{} ) ne $owner->{name};
        _give_role( $kernel, $role, $function );
    }
    _give_role( $kernel, $_, { symbol => $in_c->{$_}, in_c => 1 } )
        for grep { $_ ne 'form' } sort keys $in_c->%*;
    die "form of $kernel->{name} is given twice\n" if $kernel->{form} && $in_c->{form};
    return;
}

sub _check_workspace ( $all, $kernel, $role ) {
    my $function = $all->{functions}{ $kernel->{roles}{$role}{symbol} };
    return if !$function || !$function->{workspace_bytes};

    my ($type) = ( $KINDS{ $kernel->{kind} }{roles}{$role} // [q{}] )->@*;
    die "C passes no workspace where $function->{name} looks for one\n"
        if $function->{arguments} != ( $ARGUMENTS_BEFORE_WORKSPACE{$type} // -1 );
    return;
}

sub _check_functions ( $all, $kernel ) {
    my @functions = map  { $kernel->{roles}{$_} } sort keys $kernel->{roles}->%*;
    my $has_c     = grep { $_->{in_c} } @functions;
    die "$kernel->{name} has no function\n"              if !@functions;
    _find( $all, 'kernels', $kernel->@{qw(block name)} ) if $kernel->{block};

    _reach( $all, $kernel, $_->{symbol} )
        for grep { !$_->{in_c} && ( $has_c || !$_->{c_parameters} ) } @functions;
    _check_workspace( $all, $kernel, $_ ) for sort keys $kernel->{roles}->%*;
    return if !$kernel->{form};
    _reach( $all, $kernel, $_ )
        for sort values _find( $all, 'forms', $kernel->{form}, $kernel->{name} )->{prepare}->%*;
    return;
}

# The planner chooses a fused mode by its block kernel alone.
sub _check_fused_width ( $all, $kernel ) {
    die "$kernel->{name} has 512-bit code, which $kernel->{block} does not\n"
        if uses_512_bits($kernel) && !uses_512_bits( $all->{kernels}{ $kernel->{block} } );
    return;
}

# Returns `kernels`, `forms` and `functions`, each by name. A kernel gains its `roles` and `members`,
# and the most `stack_bytes`, `workspace_bytes` and `widest` vector that any of its functions takes.
sub collect (@manifests) {
    my $listed = sub ($list) {
        map { ( $_->{$list} // [] )->@* } @manifests;
    };
    my %all = map { $_ => {} } qw(kernels forms functions);
    for my $list ( sort keys %all ) {
        _put( $all{$list}, $_->{name}, { $_->%* }, $_->{name} ) for $listed->($list);
    }

    my @kernels = map { $all{kernels}{$_} } sort keys $all{kernels}->%*;
    for my $kernel (@kernels) {
        die "$kernel->{name} is of no known kind\n" if !$KINDS{ $kernel->{kind} };
        $kernel->@{qw(roles members)} = ( {}, {} );
    }
    for my $each ( $listed->('members') ) {
        my ( $name, $member ) = $each->@{qw(kernel member)};
        _put( _find( \%all, 'kernels', $name, $member )->{members},
            $member, $each->{value}, "$member of $name" );
    }
    _give_role( _find( \%all, 'kernels', $_->@{qw(kernel symbol)} ), $_->{role}, $_ )
        for $listed->('roles');
    _add_borrowed_roles( \%all, $_ ) for @kernels;
    _check_functions( \%all, $_ )    for @kernels;
    _check_fused_width( \%all, $_ )  for grep { $_->{block} } @kernels;

    my @unreached = grep { !$all{functions}{$_}{is_reached} } sort keys $all{functions}->%*;
    die "no kernel reaches @unreached\n" if @unreached;
    return \%all;
}

1;
