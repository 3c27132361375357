using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;

/// <summary>Looks for what the trimmer and the native AOT compiler warn of, without needing either.</summary>
static class Trimming
{
    static readonly Type[] Marks =
    [
        typeof(RequiresUnreferencedCodeAttribute),
        typeof(RequiresDynamicCodeAttribute),
        typeof(RequiresAssemblyFilesAttribute),
        typeof(DynamicallyAccessedMembersAttribute),
    ];

    public static void ThePackageCallsNothingThatNeedsReflection()
    {
        // An attribute can only be given a typeof(), which the tools follow with no warning.
        Same(["JsonConverterAttribute..ctor"], MarkedCalls(typeof(Pool).Assembly));
        Equal(true, typeof(Pool).Assembly.IsDefined(typeof(DisableRuntimeMarshallingAttribute)));
        // This program does, which shows that the search finds such calls.
        Equal(true, MarkedCalls(typeof(Trimming).Assembly).Contains("Type.GetMethods"));
    }

    static List<string> MarkedCalls(Assembly assembly)
    {
        using var file = new PEReader(File.OpenRead(assembly.Location));
        // Stand-ins for the type parameters of whatever class or method makes the call.
        var anything = Enumerable.Repeat(typeof(Exception), 8).ToArray();
        return
        [
            .. file.GetMetadataReader().MemberReferences
                .Select(call => MetadataTokens.GetToken(call))
                .Select(token => assembly.ManifestModule.ResolveMember(token, anything, anything))
                .OfType<MethodBase>()
                .Where(method => PartsOf(method).Any(part => Marks.Any(mark => part.IsDefined(mark, false))))
                .Select(method => $"{method.DeclaringType!.Name}.{method.Name}"),
        ];
    }

    static ICustomAttributeProvider[] PartsOf(MethodBase method) =>
    [
        method,
        method.DeclaringType!,
        .. method.GetParameters(),
        .. method.IsGenericMethod ? method.GetGenericArguments() : [],
    ];
}
